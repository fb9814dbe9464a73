package form

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/witness/value"
)

// Field is one of the console's own questions. It takes text, unless Default is a whole number or a boolean.
type Field struct {
	Name, About string
	Required    bool
	Choices     []string
	Default     value.Value
}

// Ask shows a form of the console's own, and hands submit an object with a member for each answer.
// Every form stays open until submit's work has ended, and after that too if the work calls Context.Fail.
func Ask(c *view.Context, title, verb string, fields []Field, submit func(answers value.Value) tea.Cmd) {
	AskChecked(c, title, verb, fields, nil, submit)
}

// AskChecked is Ask with a form that stays open, and shows the error, for as long as check refuses the answers.
func AskChecked(c *view.Context, title, verb string, fields []Field, check func(answers value.Value) error,
	submit func(answers value.Value) tea.Cmd) {
	f := &form{c: c, title: title, verb: verb, own: true, check: check, submit: submit}
	for _, asked := range fields {
		kind := "string"
		if asked.Default.Kind() == value.Number {
			kind = "integer"
		} else if asked.Default.IsTrue() || asked.Default.IsFalse() {
			kind = "boolean"
		}
		schema := value.ObjectOf(value.Field("type", value.Text(kind)), value.Field("description", value.Text(asked.About)))
		made := &field{name: asked.Name, schema: schema, required: asked.Required, kind: kind,
			history: c.History("ask " + verb + " " + asked.Name)}
		if len(asked.Choices) > 0 {
			choices := make([]value.Value, len(asked.Choices))
			for i, choice := range asked.Choices {
				choices[i] = value.Text(choice)
			}
			schema = schema.With("enum", value.ListOf(choices...))
		}
		made.choices = choicesOf(schema)
		made.set(asked.Default)
		f.fields = append(f.fields, made)
	}
	c.Push(f)
}
