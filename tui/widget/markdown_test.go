package widget_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"crosscheck/tui/theme"
	"crosscheck/tui/widget"
	md "crosscheck/witness/markdown"
)

func TestAReportIsShownWithoutItsMarkup(t *testing.T) {
	var report md.Document
	report.Heading(1, md.Text("error_rate *rose*"))
	report.Paragraph("See %s, &amp; more.", md.Code("e12"))
	report.List(md.Text("<b> &amp; [x](y)"))
	report.Table([]string{"When", "What"}, [][]md.Inline{{md.Text("14:32:00"), md.Code("a|b")}})
	report.Quote("one\n# two")
	report.Drawing([]string{"  30 |  ##"})
	doc := widget.Doc{Theme: theme.New(nil), Width: 40}
	doc.Markdown(report.String())
	const want = `error_rate *rose*

See e12, & more.

• <b> &amp; [x](y)

When      What
14:32:00  a|b

▎ one
▎ # two

  30 |  ##`
	if got := ansi.Strip(strings.Join(doc.Lines, "\n")); got != want {
		t.Errorf("got\n%s", got)
	}
}
