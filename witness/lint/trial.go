package lint

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/origin"
)

const trialName = "WebMCP"

// trialToken is the payload of an origin-trial token.
type trialToken struct {
	Origin     string `json:"origin"`
	Feature    string `json:"feature"`
	Expiry     int64  `json:"expiry"`
	Subdomains bool   `json:"isSubdomain"`
	ThirdParty bool   `json:"isThirdParty"`
}

// parseTrialToken reads Chromium's format: base64 of a version, a signature, the payload's length and the payload.
// The signature is not checked.
func parseTrialToken(text string) (token trialToken, ok bool) {
	const lengthAt, payloadAt = 1 + 64, 1 + 64 + 4
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(data) < payloadAt || data[0] != 2 && data[0] != 3 ||
		int64(binary.BigEndian.Uint32(data[lengthAt:])) != int64(len(data)-payloadAt) {
		return token, false
	}
	err = json.Unmarshal(data[payloadAt:], &token)
	return token, err == nil && token.Expiry > 0
}

// covers takes a third party's token on trust, since it names the origin of the script that adds it.
func (t trialToken) covers(address string) bool {
	pageScheme, page, _ := strings.Cut(origin.Of(address), "://")
	scheme, own, _ := strings.Cut(origin.Of(t.Origin), "://")
	return t.ThirdParty || scheme == pageScheme && (page == own || t.Subdomains && strings.HasSuffix(page, "."+own))
}

// originTrial reports a page whose tools a stock browser would not offer, as WebMCP is off there without a token.
func (f *findings) originTrial(p Page) {
	needsBrowser := func(t witness.Tool) bool { return t.Route == witness.RouteNative || t.Route == witness.RouteShim }
	if p.URL == "" || p.Insecure || !slices.ContainsFunc(p.Tools, needsBrowser) {
		return
	}
	// A page on loopback carries the token of the place where it will be deployed.
	local := origin.OnLoopback(p.URL)
	rule, why := noTrialToken, "the page has no origin-trial token for WebMCP"
	for _, text := range p.TrialTokens {
		token, ok := parseTrialToken(text)
		switch expiry := time.Unix(token.Expiry, 0).UTC(); {
		case ok && token.Feature != trialName:
		case ok && (local || token.covers(p.URL)):
			if expiry.After(p.Now) {
				return
			}
			rule, why = expiredTrialToken, "the origin-trial token for WebMCP expired on "+expiry.Format(time.DateOnly)
		case rule == expiredTrialToken:
		case ok:
			why = "the origin-trial token for WebMCP is for " + token.Origin
		default:
			why = "the page's origin-trial token is malformed"
		}
	}
	f.add(rule, "", "%s, so a stock browser offers visitors none of its tools", why)
	if local {
		(*f)[len(*f)-1].Severity = Info
	}
}
