package printer

import (
	"crosscheck/runner/doctor"
	"crosscheck/tui/marks"
)

// Doctor prints each check, and the fix of each that needs one.
func (p *Printer) Doctor(report doctor.Report) {
	glyphs := map[doctor.Status]Span{
		doctor.OK: {Good, marks.Tick}, doctor.Warning: {Caution, "!"}, doctor.Failed: {Bad, marks.Cross},
		doctor.NotChecked: {Quiet, "-"},
	}
	for _, check := range report.Checks {
		p.Line(glyphs[check.Status], In(Strong, " %-9s", check.Name), In(Plain, " %s", check.Message))
		if check.Fix != "" {
			p.Line(In(Plain, "%12sfix: %s", "", check.Fix))
		}
	}
	p.Line()
	if report.Usable {
		p.Line(In(Good, "Crosscheck can work here."))
		return
	}
	p.Line(In(Bad, "Crosscheck cannot work here"), In(Plain, " until each %s is fixed.", marks.Cross))
}
