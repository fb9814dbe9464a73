package explore

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/value"
)

// Lookups lists the calls that could show what a trace's last call made, where nothing that was read shows it.
func (e *Explorer) Lookups(t Trace) (calls []witness.ToolCall) {
	const mostLookups = 8
	c := t.last()
	markers := markersIn(c.Args)
	if verbOf(c.Tool) != creates || !c.saidDone() || len(markers) == 0 || len(holders(c.After.Readings, markers)) > 0 {
		return nil
	}
	made := factsIn(c.said(), c.Tool, Origin{})
	for _, tool := range c.After.Tools {
		properties := tool.Schema.Get("properties")
		if known := e.known(tool.Name); !tool.Hints.ReadOnly && verbOf(tool.Name) != reads ||
			namedForWriting(tool.Name) || known.distrusted || known.barred != "" {
			continue
		}
		for _, p := range properties.Members() {
			values := listed(p.Value)
			for _, f := range made {
				if _, fits := f.fit(p.Key, tool.Name); fits && isID(p.Key) {
					values = append(values, Input{Value: f.value}.as(typeOf(p.Value)).Value)
				}
			}
			if len(values) == 0 && typeOf(p.Value) == "string" &&
				vocabularyOf("q query search text term keyword title name").has(folded(p.Key)) {
				values = []value.Value{value.Text(markers[0])}
			}
			for _, v := range values {
				if !slices.ContainsFunc(tool.Schema.Get("required").Items(), func(name value.Value) bool {
					return name.Str() != p.Key
				}) {
					calls = append(calls, witness.ToolCall{Tool: tool.Name, Arguments: value.ObjectOf(value.Field(p.Key, v))})
				}
			}
		}
	}
	return calls[:min(len(calls), mostLookups)]
}
