package mask

import (
	"regexp"
	"strings"
	"sync"
)

// keyShapes are the keys that say who issued them: each row's prefixes, and what follows one. A prefix that an
// ordinary word could start with asks for more. Publishable keys, such as Stripe's pk_live_, are no secrets.
var keyShapes = []struct{ prefixes, body string }{
	// Stripe, and those who name their keys as it does.
	{"sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", `[\w+/]{8,}`},
	// GitHub, Shopify, Supabase, DigitalOcean, Linear, RubyGems, Sentry, Grafana and Shippo.
	{"ghp_ gho_ ghu_ ghs_ ghr_ shpat_ shpca_ shppa_ shpss_ sbp_ dop_v1_ doo_v1_ dor_v1_ lin_api_ sntryu_", `[A-Za-z0-9]{16,}`},
	{"github_pat_ sb_secret_ sntrys_ glsa_ glc_ shippo_live_ shippo_test_ pscale_tkn_ pscale_pw_ pscale_oauth_",
		`[\w+/=-]{24,}`},
	// GitLab, Slack, Square, Postman, Google's OAuth, Vault, Doppler, Brevo, PyPI, Heroku, age and 1Password.
	{"glpat- gldt- glrt- glptt- gloas- glcbt- xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-1- sq0atp- sq0csp- PMAK- GOCSPX- " +
		"ya29. hvs. hvb. dp.pt. dp.st. xkeysib- pypi-AgE HRKU- AGE-SECRET-KEY-1 ops_eyJ", `[\w-]{10,}(?:\.[\w-]{6,})*`},
	// OpenAI, Anthropic and OpenRouter.
	{"sk-proj- sk-svcacct- sk-admin- sk-ant- sk-or-v1-", `[\w-]{20,}`},
	{"sk-", `[A-Za-z0-9]{20,}`},
	// Hugging Face, npm, Notion, Groq, xAI, Perplexity, Replicate, Pulumi, RubyGems, Databricks and Crosscheck.
	{"hf_ npm_ ntn_ gsk_ xai- pplx- r8_ pul- rubygems_ cck_", `[A-Za-z0-9]{30,}`},
	{"dapi", `[a-f0-9]{32}\b`},
	// AWS, Google, SendGrid and Slack's webhooks.
	{"AKIA ASIA ABIA ACCA", `[A-Z0-9]{16}\b`},
	{"AIza", `[\w-]{30,}`},
	{"SG.", `[\w-]{16,32}\.[\w-]{16,}`},
	{"hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/", `[\w/]{24,}`},
}

const shortestPrefix = 3

// keyPatterns has a pattern for the first bytes of each prefix. It is compiled once a text has those bytes.
var keyPatterns = func() map[string]func() *regexp.Regexp {
	choices := map[string][]string{}
	for _, shape := range keyShapes {
		for prefix := range strings.FieldsSeq(shape.prefixes) {
			choices[prefix[:shortestPrefix]] = append(choices[prefix[:shortestPrefix]], regexp.QuoteMeta(prefix)+shape.body)
		}
	}
	patterns := map[string]func() *regexp.Regexp{}
	for start, list := range choices {
		patterns[start] = sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile(`^(?:` + strings.Join(list, "|") + `)`)
		})
	}
	return patterns
}()

// issuedKey matches a well-known kind of key.
func issuedKey(text string, start int) span {
	if pattern := keyPatterns[text[start:min(len(text), start+shortestPrefix)]]; pattern != nil {
		return span{start, start + len(pattern().FindString(text[start:]))}
	}
	return span{}
}

// startsWord is also true after an escape, such as %3D or \n.
func startsWord(text string, i int) bool {
	return isLetter(text[i]) && (!isAlphanumeric(at(text, i-1)) || at(text, i-2) == '\\' || at(text, i-3) == '%')
}
