package engine

import (
	"context"
	"slices"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/mask"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// storedScenario puts the scenario in the ledger without its secrets. The ledger cannot take an entry back, so the
// masker must learn a secret before the first entry that may hold it.
type storedScenario struct {
	scenario *scenarios.Scenario
	mode     mode
	masker   *mask.Masker
	log      *runLog
	tab      *Tab
	tools    *Tools
	acts     *acts
}

// record stores the scenario, from which runs are compared and regression cases made. A live session stores it
// once its setup is done. A run of steps knows only at its end which of its texts are secrets, so it first stores a
// copy without those in doubt, which is what a killed run has.
func (sc *storedScenario) record(early bool) {
	if sc.mode.isFork() || sc.scenario.Document.IsZero() {
		return
	}
	document := sc.redact(sc.withoutUnmadeSecrets(sc.scenario.Document), false)
	if early {
		document = sc.withoutDoubtfulTexts(document)
	}
	contract := record.Contract{Document: record.Document(document.String()), Dir: sc.scenario.Dir}
	var stored bool
	if sc.log.View(func(run *board.Run) { stored = run.Contract == contract }); !stored {
		sc.log.tell(witness.System, contract)
	}
}

// redact masks a scenario's data and leaves its structure and its references, which the masker would take for secrets.
func (sc *storedScenario) redact(v value.Value, isData bool) value.Value {
	masker := sc.masker
	return v.Map(func(key string, child value.Value) value.Value {
		switch {
		case child.Len() > 0:
			if isData {
				masker.Learn(withoutReferences(child))
			}
			return sc.redact(child, isData || slices.Contains([]string{"args", "fill", "headers", "body"}, key))
		case isData && !strings.Contains(child.Str(), "${"):
			return masker.Value(value.ObjectOf(value.Field(key, child))).Members()[0].Value
		case child.Kind() == value.String && !strings.Contains(child.Str(), "${"):
			return value.Text(masker.Text(child.Str()))
		default:
			return child
		}
	})
}

// withoutUnmadeSecrets masks what a scenario would have put in a password field, had it got that far. A text for a
// field that has not been seen is masked too, since only the page can tell what kind of field a selector names.
func (sc *storedScenario) withoutUnmadeSecrets(document value.Value) value.Value {
	hasPage := sc.tab.page != nil && sc.tab.page.Err() == nil
	for _, step := range sc.scenario.Steps {
		if step.Call != "" && hasPage {
			sc.tools.learnArguments(witness.ToolCall{Tool: step.Call, Arguments: withoutReferences(step.Args)})
		}
	}
	fields := func(selector string, text value.Value) value.Value {
		_, filled := sc.acts.filled.Load(selector)
		if filled || text.Kind() == value.Bool || text.Plain() == "" || strings.Contains(text.Str(), "${") ||
			hasPage && sc.tab.page.IsOrdinaryField(context.Background(), selector, text.Plain()) {
			return text
		}
		return value.Text(mask.Masked)
	}
	var inStep func(string, value.Value) value.Value
	inStep = func(_ string, step value.Value) value.Value {
		if fill := step.Get(string(scenarios.Fill)); fill.Len() > 0 {
			return step.With(string(scenarios.Fill), fill.Map(fields))
		}
		if during := step.Get("during"); during.Len() > 0 {
			return step.With("during", during.Map(inStep))
		}
		return step
	}
	for _, section := range []string{"setup", "steps", "teardown"} {
		document = document.With(section, document.Get(section).Map(inStep))
	}
	return document
}

func withoutReferences(arguments value.Value) value.Value {
	return arguments.Map(func(_ string, argument value.Value) value.Value {
		if strings.Contains(argument.Str(), "${") {
			return value.Text("")
		}
		return withoutReferences(argument)
	})
}

// withoutDoubtfulTexts masks the texts of a scenario that its steps may yet show to be secrets: what is to be filled in,
// the arguments of tools that the page has not registered, what a check expects of a secret, and their echoes.
func (sc *storedScenario) withoutDoubtfulTexts(document value.Value) value.Value {
	// A masker of its own, since most of them will turn out to be ordinary.
	doubtful := mask.New()
	doubt := func(text string) string { doubtful.AddSecret(text); return text }
	for _, step := range scenarios.Flatten(sc.scenario.Steps, sc.scenario.Teardown) {
		for _, field := range step.Fields {
			doubtful.AddSecret(field.Text)
		}
		if _, registered := sc.tools.find(step.Call); !registered {
			mapTexts(step.Args, doubt)
		}
	}
	eachCheck(document, func(path string, operands value.Value) {
		if sc.readsSecret(path) {
			mapTexts(operands, doubt)
		}
	})
	return document.Map(func(section string, v value.Value) value.Value {
		if !slices.Contains([]string{"steps", "teardown", "expect", "expect_calls", "tools"}, section) {
			return v
		}
		return mapTexts(v, func(text string) string { return doubtful.Value(value.Text(text)).Str() })
	})
}

// readsSecret reports whether a path starts at a secret observer, or has a secret's name.
func (sc *storedScenario) readsSecret(path string) bool {
	underSecret := func(o scenarios.Observer) bool { return o.Secret && strings.HasPrefix(path, o.Name) }
	named := value.ObjectOf(value.Field(path, value.Text("sample")))
	return slices.ContainsFunc(sc.scenario.Observe, underSecret) || !value.Equal(mask.New().Value(named), named)
}

func eachCheck(v value.Value, visit func(path string, operands value.Value)) {
	if path := v.Get("path").Str(); path != "" {
		visit(path, v.With("path", value.Value{}).With("severity", value.Value{}).With("within", value.Value{}))
	}
	v.Map(func(_ string, child value.Value) value.Value { eachCheck(child, visit); return child })
}

// mapTexts changes each text in v that holds no reference.
func mapTexts(v value.Value, change func(text string) string) value.Value {
	if v.Kind() == value.String && !strings.Contains(v.Str(), "${") {
		return value.Text(change(v.Str()))
	}
	return v.Map(func(_ string, child value.Value) value.Value { return mapTexts(child, change) })
}
