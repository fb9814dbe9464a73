package cli

import (
	"crosscheck/runner/claims"
	"crosscheck/runner/server"
	"crosscheck/runner/server/credentials"
	"crosscheck/tui/console"
	"crosscheck/tui/console/admin"
	consoleclaims "crosscheck/tui/console/claims"
	"crosscheck/witness"
)

// claimTabs are the Review and Admin tabs. A viewer's are given nothing that acts.
func claimTabs(b *server.Server, operator witness.Actor, approver bool) []console.Tab {
	if !approver {
		return []console.Tab{consoleclaims.Tab(b.Claims, nil), admin.Tab(b.Claims, nil)}
	}
	issuer := credentials.Controls{Store: b.Credentials, Operator: operator}
	controls := &admin.Controls{Claims: claims.Controls{Service: b.Claims, Operator: operator, Issuer: issuer},
		Credentials: issuer}
	return []console.Tab{consoleclaims.Tab(b.Claims, &controls.Claims), admin.Tab(b.Claims, controls)}
}
