package scenarios_test

import (
	"slices"
	"testing"
)

func TestASourcesHeadersAreSecretsAndItsTenantMakesATwinsOwn(t *testing.T) {
	live := mustParse(t, `
fork: {url: "http://127.0.0.1:4000"}
sources: {prometheus: {url: "http://mimir.test", headers: {X-Scope-OrgID: "shop-${fork.id}", Authorization: Bearer k3Jd9x7Q}}}
observe: {up: {prometheus: up}}`)
	if !slices.Contains(live.Secrets, "k3Jd9x7Q") || slices.Contains(live.Secrets, "shop-live") {
		t.Errorf("the secrets are %q", live.Secrets)
	}
	twin := live.InTwin(forkA, "http://localhost:3000/", "http://127.0.0.1:4000/")
	wantText(t, live.Sources.Prometheus.Headers.Get("X-Scope-OrgID").Str(), "shop-live")
	wantText(t, twin.Sources.Prometheus.Headers.Get("X-Scope-OrgID").Str()+" "+reads(twin.Observe...), "shop-a up")
}
