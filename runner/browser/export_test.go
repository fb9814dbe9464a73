package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/cdproto/serviceworker"
)

// TrustAnyCertificate lets the browser reach a test's HTTPS server.
func (b *Browser) TrustAnyCertificate(ctx context.Context) error {
	_, err := command(ctx, b.conn.root, security.SetIgnoreCertificateErrors,
		security.SetIgnoreCertificateErrorsParams{Ignore: true})
	return err
}

// StopServiceWorkers does what half a minute of idleness would.
func (c *Context) StopServiceWorkers(ctx context.Context) error {
	post(c.main, serviceworker.Enable, cdp.Empty{})
	_, err := command(ctx, c.main, serviceworker.StopAllWorkers, cdp.Empty{})
	return err
}
