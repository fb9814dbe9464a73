package probe

import (
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/probe"
)

func (p *prober) table(attempts []*attempt) []probe.Row {
	var rows []probe.Row
	for step, k := range p.baselines {
		if !k.writes() {
			continue
		}
		row := probe.Row{Step: step + 1, Tool: p.scenario.Steps[step].Call}
		own := slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return a.step != step })
		// With no request that the write depends on, the faults that were injected prove nothing about it.
		missed := len(k.requests) <= maxWrites && !slices.ContainsFunc(own, func(a *attempt) bool {
			return a.seen.Fault == probe.RequestFails && !a.bypassed()
		})
		for _, fault := range probe.Faults {
			cell := probe.Cell{Fault: fault, Result: probe.NotApplicable}
			for _, a := range own {
				if a.seen.Fault == fault && a.cell.Outweighs(cell) {
					cell = a.cell
				}
			}
			switch {
			case fault == probe.StepLeftOut:
			case missed && cell.Finding == nil:
				cell = p.notInjected(step, cell)
			case k.bySocket && cell.Finding == nil:
				cell = p.unproven(step, cell, "socket not disturbed", "sends a socket message beside its requests")
			case cell.Result == probe.Passed && len(k.requests) > maxWrites:
				cell.Summary += "; later writes not tried"
			}
			row.Cells = append(row.Cells, cell)
		}
		rows = append(rows, row)
	}
	return rows
}

// notInjected excuses only a step that stays in the browser, and only if another step's faults give the probe a result.
func (p *prober) notInjected(step int, cell probe.Cell) probe.Cell {
	cell.Summary = "not injected"
	if !p.baselines[step].leavesBrowser() && slices.ContainsFunc(p.baselines, func(k baseline) bool {
		return k.writes() && len(k.requests) > 0
	}) {
		return cell
	}
	if p.baselines[step].bySocket {
		return p.unproven(step, cell, cell.Summary, "writes by a socket message")
	}
	return p.unproven(step, cell, cell.Summary, "depends on no request that can be broken")
}

func (p *prober) unproven(step int, cell probe.Cell, summary, why string) probe.Cell {
	tool := p.scenario.Steps[step].Call
	cell.Summary, cell.Result = summary, probe.Inconclusive
	cell.Finding = &witness.Finding{Class: witness.OutcomeUnknown, Severity: witness.Critical, Tool: tool,
		Message: "no fault was injected into the write of " + tool + ", which " + why,
		Hint: "a probe breaks requests such as a POST; it cannot break a beacon, a GET, " +
			"a socket message or a change within the browser"}
	return cell
}
