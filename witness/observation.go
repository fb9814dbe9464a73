package witness

import (
	"slices"

	"crosscheck/witness/value"
)

// Grade is how independent of the page a reading is.
type Grade string

// The grades, strongest first.
const (
	GradeBackend      Grade = "backend"
	GradeBrowser      Grade = "browser"
	GradeSelfReported Grade = "self-reported"
	GradeNone         Grade = "none"
)

// Weakest returns the weakest of grades, or GradeNone when nothing is graded.
func Weakest(grades ...Grade) Grade {
	for _, grade := range []Grade{GradeSelfReported, GradeBrowser, GradeBackend} {
		if slices.Contains(grades, grade) {
			return grade
		}
	}
	return GradeNone
}

// Reading is what one observer saw. Its name is a root of the observed state.
type Reading struct {
	Name  string      `json:"name"`
	Grade Grade       `json:"grade"`
	Value value.Value `json:"value,omitzero"`
	// Unavailable says why the read failed. That is not the same as an absent value.
	Unavailable string `json:"unavailable,omitempty"`
	// Matches marks a list of matches, where an empty list means absent.
	Matches bool `json:"matches,omitempty"`
	// Opaque marks a response that was not JSON, such as a login page. Nothing below its root can be read.
	Opaque bool `json:"opaque,omitempty"`
	// Volatile state moves by itself. Ignore names the parts that do, as full paths.
	Volatile bool     `json:"volatile,omitempty"`
	Ignore   []string `json:"ignore,omitempty"`
	Secret   bool     `json:"secret,omitempty"`
	// Miss is set when the observer's selector found nothing to read.
	Miss Miss `json:"-"`
	// Meant is then a class or id on the page that the selector seems to misspell.
	Meant string `json:"-"`
}

// Miss is why a selector found nothing to read.
type Miss string

// The kinds of miss.
const (
	NoMatch    Miss = "no match"
	OnlyHidden Miss = "only hidden"
)

// Observation is a reading by each observer. Only observers make one; a reply never becomes one.
type Observation []Reading

// Reading returns the reading of that name. One that was not taken is unavailable.
func (o Observation) Reading(name string) Reading {
	for _, r := range o {
		if r.Name == name {
			return r
		}
	}
	return Reading{Name: name, Unavailable: "it was not read"}
}

// Changes lists what differs in the roots that were available both times.
func (o Observation) Changes(after Observation) []value.Change {
	var changes []value.Change
	for _, now := range after {
		if was := o.Reading(now.Name); was.Unavailable == "" && now.Unavailable == "" {
			changes = append(changes, value.Diff(value.KeyPath("", now.Name), was.Value, now.Value)...)
		}
	}
	return changes
}

// Document returns the readings that are available as one object, which paths select from.
func (o Observation) Document() value.Value {
	members := make([]value.Member, len(o))
	for i, r := range o {
		members[i] = value.Field(r.Name, r.Value)
	}
	return value.ObjectOf(members...)
}

// Same reports whether two observations agree, in their values and in what was unavailable.
func (o Observation) Same(other Observation) bool {
	return slices.EqualFunc(o, other, func(a, b Reading) bool {
		return a.Name == b.Name && (a.Unavailable == "") == (b.Unavailable == "") && value.Equal(a.Value, b.Value)
	})
}

// Stable returns o without the state that moves by itself.
func (o Observation) Stable() Observation {
	var stable Observation
	for _, r := range o {
		if r.Volatile {
			continue
		}
		for _, ignored := range r.Ignore {
			if path, err := value.ParsePath(ignored); err == nil {
				r.Value = path.Without(value.ObjectOf(value.Field(r.Name, r.Value))).Get(r.Name)
			}
		}
		stable = append(stable, r)
	}
	return stable
}
