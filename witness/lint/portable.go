package lint

import (
	"cmp"

	"crosscheck/witness"
	"crosscheck/witness/mirror"
)

const deepestArgument = 5

// portability warns of what clients and model APIs refuse. Crosscheck's own mirror mends it, but a visitor's agent may not.
// The shape as a whole is judged only if it is valid and the author's own.
func (f *findings) portability(tool witness.Tool, arguments []argument, judgeShape bool) {
	var names, faults []string
	if judgeShape {
		faults = shapeFaults(tool, arguments)
	}
	for _, fault := range mirror.InputOf(tool.Schema).Faults {
		switch {
		case fault.Kind == mirror.UnsafeName:
			names = append(names, fault.Path)
		case !tool.Form || fault.Kind == mirror.UnsafePattern:
			faults = append(faults, string(fault.Kind)+" in "+cmp.Or(fault.Path, "the root"))
		}
	}
	f.list(unportableArgument, tool.Name, "some model APIs refuse a request that has the argument %s", names)
	f.list(unportableSchema, tool.Name, "some clients refuse a schema with %s", faults)
}

func shapeFaults(tool witness.Tool, arguments []argument) (faults []string) {
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "not", "if", "enum", "$ref"} {
		if !tool.Schema.Get(keyword).IsZero() {
			faults = append(faults, keyword+" at the root")
		}
	}
	if faults == nil {
		if tool.Schema.Len() > 0 && tool.Schema.Get("type").Str() != "object" {
			faults = append(faults, `a root without "type": "object"`)
		}
		for _, name := range requiredOf(tool.Schema) {
			if tool.Schema.Get("properties").Get(name).IsZero() {
				faults = append(faults, name+" required but not among the properties")
			}
		}
	}
	for _, a := range arguments {
		switch {
		case !a.schema.Get("$ref").IsZero():
			faults = append(faults, "$ref in "+a.path)
		case a.depth == deepestArgument+1:
			faults = append(faults, "nesting as deep as "+a.path)
		}
	}
	return faults
}
