package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/runner/claims"
	"crosscheck/tui/console/approval"
	"crosscheck/tui/console/form"
	"crosscheck/tui/console/list"
	"crosscheck/tui/widget"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// policyFields are named as the policy's JSON is, which is what agents and diffs say too.
var policyFields = []form.Field{
	{Name: "min_evidence", About: "how many entries a claim must cite", Required: true},
	{Name: "require_witnessed", About: "whether only witnessed evidence counts"},
	{Name: "max_life_days", About: "a claim's longest life; 0 for no limit"},
	{Name: "model_url", About: "an OpenAI-compatible endpoint that advises"},
	{Name: "model", About: "the model's name there"},
	{Name: "retention_days", About: "how long serve keeps runs; 0 for ever"},
	{Name: "backup_hours", About: "how often serve backs up; 0 for never"},
}

func fieldsOf(policy record.ReviewPolicy) []form.Field {
	encoded, _ := value.From(policy) // a policy always encodes
	fields := slices.Clone(policyFields)
	for i := range fields {
		fields[i].Default = encoded.Get(fields[i].Name)
	}
	return fields
}

func (v *admin) policyPane() *pane {
	p := &pane{Title: "Policy", Empty: list.Fixed("Reading…")}
	p.List = func() []row {
		policy := v.cache.Held.Policy
		if policy.Version == 0 {
			return nil
		}
		version, gist := fmt.Sprint("version ", policy.Version), plural.Count(policy.MinEvidence, "citation")
		if policy.Witnessed {
			gist += ", witnessed"
		}
		if policy.MaxLifeDays > 0 {
			gist += " · lives " + plural.Count(policy.MaxLifeDays, "day")
		}
		if policy.ModelURL != "" {
			gist += " · advised by " + policy.Model
		}
		return append([]row{{Key: "policy", Text: list.Fixed(version + " " + gist),
			Title: "Review policy, " + version, Describe: func(doc *widget.Doc) { v.describePolicy(doc, policy) },
			Draw: func(width int) []string {
				return []string{v.Theme.Strong.Draw(version) + "  " + widget.Cell("a claim needs "+gist, width)}
			}}}, v.diskRows()...)
	}
	return p
}

func (v *admin) describePolicy(doc *widget.Doc, policy record.ReviewPolicy) {
	const nameWidth, valueWidth = 19, 7
	t := v.Theme
	for _, field := range fieldsOf(policy) {
		name, setting := t.Accent.Draw(widget.Fit(field.Name, nameWidth)), field.Default.Plain()
		if field.Default.Kind() == value.String && field.Default.Str() == "" {
			setting = "none"
		}
		if len(setting) < valueWidth {
			doc.Item(name+t.Strong.Draw(widget.Fit(widget.Cell(setting, valueWidth), valueWidth)), t.Faint, field.About)
		} else {
			doc.Item(name, t.Strong, setting)
		}
	}
}

func (v *admin) editPolicy() {
	base, edited := v.cache.Held.Policy, record.ReviewPolicy{}
	form.AskChecked(v.Context, fmt.Sprintf("Edit version %d of the review policy", base.Version),
		"see the diff", fieldsOf(base), func(answers value.Value) error {
			edited = record.ReviewPolicy{Version: base.Version}
			if json.Unmarshal([]byte(answers.String()), &edited) != nil {
				return problem.New(errors.New("a number is out of range"), "write it in plain digits, such as 30")
			}
			return claims.CheckPolicy(edited)
		}, func(value.Value) tea.Cmd {
			session := v.Home
			return approval.Change(v.Context, func() (string, error) {
				return fmt.Sprintf("The policy is at version %d.", base.Version+1), v.controls.Claims.SetPolicy(v.Lifetime,
					session, edited)
			}, v.Say)
		})
}
