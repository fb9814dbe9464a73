package audit

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/scenarios/packs"
	"crosscheck/witness/audit"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// Request is what the operator asks for.
type Request struct {
	// Store is a URL or a practice site, and Authorized the origin that the operator asserts the right to test.
	Store, Authorized string
	// Pack is a built-in pack's name, or a file.
	Pack    string
	Variant string
	Login   login.Settings
}

// Plan is a request that may be carried out. Only Prepare makes one.
type Plan struct {
	pack    *scenarios.Scenario
	variant string
}

// Local reports whether Crosscheck itself serves the store.
func (p Plan) Local() bool { return p.pack.Site.URL == "" }

var (
	variantID = regexp.MustCompile(`^(?:gid://shopify/ProductVariant/)?([1-9]\d{0,14})$`)
	// A script that can only read a property cannot call a tool.
	property = regexp.MustCompile(`^[A-Za-z_$][\w$]*(\??\.[A-Za-z_$][\w$]*)*$`)
)

const variantHint = "pass --variant with the number that follows ?variant= in the address of a product that is in stock"

// Prepare reads a pack, and refuses a request that would go out of bounds. It sends nothing.
func Prepare(r Request) (Plan, error) {
	pack, variant, err := load(r)
	if err != nil {
		return Plan{}, err
	}
	if err := authorize(pack.Site, r.Authorized); err != nil {
		return Plan{}, err
	}
	return Plan{pack, variant}, checkPack(pack)
}

func load(r Request) (pack *scenarios.Scenario, variant string, err error) {
	id := variantID.FindStringSubmatch(strings.TrimSpace(r.Variant))
	if id == nil && r.Variant != "" {
		return nil, "", problem.New(fmt.Errorf("%q is not a variant's id", r.Variant), variantHint)
	}
	lacksVariant := false
	options := scenarios.LoadOptions{Site: r.Store, ExactSite: true, Login: r.Login, Env: func(name string) (string, bool) {
		if name != packs.VariantVariable {
			return os.LookupEnv(name)
		}
		if lacksVariant = id == nil; !lacksVariant {
			variant = id[1]
		}
		return variant, !lacksVariant
	}}
	all := packs.All()
	if i := slices.IndexFunc(all, func(p packs.Pack) bool { return p.Name == r.Pack }); i >= 0 {
		pack, err = scenarios.Parse([]byte(all[i].Text), r.Pack, ".", options)
	} else if _, missing := os.Stat(r.Pack); missing != nil {
		return nil, "", problem.New(fmt.Errorf("there is no pack or file %q", r.Pack),
			"`crosscheck audit` with no --pack lists the packs")
	} else {
		pack, err = scenarios.Load(r.Pack, options)
	}
	if lacksVariant {
		return nil, "", problem.New(fmt.Errorf("the pack %s needs a variant", r.Pack), variantHint)
	}
	if err != nil && strings.HasPrefix(err.Error(), "--site: ") {
		err = errors.Unwrap(err) // an audit has no such flag
	}
	if err != nil {
		return nil, "", err
	}
	// It comes as a variable of the environment, but is no secret.
	pack.Secrets = slices.DeleteFunc(pack.Secrets, func(secret string) bool { return secret == variant })
	return pack, variant, nil
}

func authorize(site scenarios.Site, named string) error {
	if site.URL == "" {
		return nil
	}
	store := origin.Of(site.URL)
	hint := "if the store is yours to test, pass --authorized " + store
	if named == "" {
		return problem.New(fmt.Errorf("an audit needs your word that you may test %s", store), hint)
	}
	origins, err := origin.Authorize([]string{named})
	if err == nil && !origins.Names(site.URL) {
		return problem.New(fmt.Errorf("the store is at %s, but --authorized names %s", store, named), hint)
	}
	return err
}

func checkPack(pack *scenarios.Scenario) error {
	refuse := func(hint, what string) error {
		return problem.New(fmt.Errorf("the pack %s is refused: it %s", pack.Name, what), hint)
	}
	if len(pack.Programs()) > 0 || pack.Incident != nil || pack.Twin != nil {
		return refuse("use `crosscheck run` for such a scenario", "has a command, fork or incident")
	}
	var tools, addresses []string
	for _, step := range slices.Concat(pack.Setup, pack.Steps, pack.Teardown) {
		if tools = append(tools, step.Call); step.Act == scenarios.Goto {
			addresses = append(addresses, step.Target)
		}
	}
	if !slices.ContainsFunc(tools, func(name string) bool { return name != "" }) {
		return refuse("give it steps", "calls no tool")
	}
	for _, o := range pack.Observe {
		switch {
		case o.Kind == scenarios.ObserveTool:
			tools = append(tools, o.Target)
		case o.Kind == scenarios.ObserveHTTP:
			addresses = append(addresses, o.Target)
		case o.Kind == scenarios.ObserveJS && !property.MatchString(strings.TrimSpace(o.Target)):
			return refuse("in a pack, js may only name a property, such as window.Shopify.routes.root",
				"runs a script in the observer "+o.Name)
		}
	}
	if i := slices.IndexFunc(tools, audit.IsCheckoutTool); i >= 0 {
		return refuse("remove that call; an audit never goes near an order", "calls "+tools[i]+", a checkout or order tool")
	}
	for _, text := range addresses {
		address, err := url.Parse(text)
		if err != nil || (address.Scheme != "" || address.Host != "") &&
			(pack.Site.URL == "" || origin.Of(text) != origin.Of(pack.Site.URL)) {
			return refuse("write addresses relative to the store, such as /cart.js", "leaves the store for "+text)
		}
		if audit.IsCheckout(address) {
			return refuse("remove that address; an audit never goes near an order", "goes to checkout at "+text)
		}
	}
	return nil
}
