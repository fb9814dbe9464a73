package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/trials"
)

// MaxShards is the most parts that a suite can be split into.
const MaxShards = 1000

// Shard says which part of a suite a document holds: every Count-th scenario, starting at the Index-th.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Suite is a digest of the whole suite, and Total the number of its scenarios.
	Suite string `json:"suite"`
	Total int    `json:"total"`
}

// Size is the number of scenarios in the shard.
func (s Shard) Size() int { return (s.Total + s.Count - s.Index) / s.Count }

func (s Shard) sameSuite(other Shard) bool {
	other.Index = s.Index
	return s == other
}

// Part is one of the files to merge.
type Part struct {
	File string
	Document
	// Err says why there is no document.
	Err error
}

// Parse reads what run --json printed.
func Parse(data []byte) (Document, error) {
	var read struct {
		Document
		Error struct{ Message string }
	}
	if len(data) == 0 {
		return Document{}, errors.New("it is empty")
	}
	if err := json.Unmarshal(data, &read); err != nil {
		return Document{}, errors.New("it is cut short, or is not a JSON report")
	}
	switch shard := read.Shard; {
	case read.Error.Message != "":
		return Document{}, fmt.Errorf("its command did not start: %s", read.Error.Message)
	case shard == nil && len(read.Runs) == 0:
		return Document{}, errors.New("it holds no runs")
	case shard == nil:
	case shard.Index < 1 || shard.Index > shard.Count || shard.Count > MaxShards:
		return Document{}, fmt.Errorf("there can be no shard %d/%d", shard.Index, shard.Count)
	case shard.Size() != len(read.Runs):
		return Document{}, fmt.Errorf("it holds %s, and its shard has %d", plural.Count(len(read.Runs), "run"), shard.Size())
	}
	for _, run := range read.Runs {
		if !slices.Contains([]witness.Verdict{witness.Passed, witness.Failed, witness.Inconclusive}, run.Verdict) {
			return Document{}, fmt.Errorf("the run %q has no final verdict", run.Name)
		}
	}
	return read.Document, nil
}

// Merge puts shards back in their suite's order, or whole runs' documents one after another. A part that is
// unreadable, doubled or from another suite is left out. That, or a missing shard, adds an inconclusive run.
func Merge(parts []Part) Document {
	var kept []Part
	var faults []Run
	suite := commonSuite(parts)
	for _, part := range parts {
		if err := part.misfit(suite, kept); err != nil {
			faults = append(faults, NotRun(part.File, part.File, err))
		} else {
			kept = append(kept, part)
		}
	}
	runs := []Run{}
	if suite == nil {
		for _, part := range kept {
			runs = append(runs, part.Runs...)
		}
		benchmark, unfinished := mergeBenchmarks(kept)
		return Document{Runs: slices.Concat(runs, faults, unfinished), Benchmark: benchmark}
	}
	shards := make([]*Part, suite.Count)
	for _, part := range kept {
		shards[part.Shard.Index-1] = &part
	}
	for position := range suite.Total {
		if part := shards[position%suite.Count]; part != nil {
			runs = append(runs, part.Runs[position/suite.Count])
		}
	}
	return Document{Runs: slices.Concat(runs, faults, missing(shards))}
}

// mergeBenchmarks sets the parts' trials side by side, and gives an inconclusive run for each benchmark that lacks some.
func mergeBenchmarks(parts []Part) (merged *trials.Benchmark, unfinished []Run) {
	for _, part := range parts {
		b := part.Benchmark
		if b == nil {
			continue
		}
		if len(b.Trials) < b.Planned {
			unfinished = append(unfinished, NotRun(part.File, part.File,
				problem.New(fmt.Errorf("%s holds only %d of its %d trials", part.File, len(b.Trials), b.Planned),
					"run that job again, and merge what it prints")))
		}
		if merged == nil {
			merged = new(b.With())
		} else {
			merged = new(merged.Beside(*b, part.File))
		}
	}
	return merged, unfinished
}

// commonSuite returns a shard of the suite that most parts belong to, or nil if none is a shard.
func commonSuite(parts []Part) (common *Shard) {
	most := 0
	for _, part := range parts {
		members := 0
		for _, other := range parts {
			if part.Shard != nil && other.Shard != nil && part.Shard.sameSuite(*other.Shard) {
				members++
			}
		}
		if members > most {
			common, most = part.Shard, members
		}
	}
	return common
}

func (p Part) misfit(suite *Shard, kept []Part) error {
	if p.Err != nil {
		return problem.New(fmt.Errorf("%s cannot be merged: %w", p.File, p.Err),
			"merge takes what crosscheck run --json printed")
	}
	if suite != nil && (p.Shard == nil || !p.Shard.sameSuite(*suite)) {
		return problem.New(fmt.Errorf("%s is from another suite, and is left out", p.File),
			"run every shard on the same files, in the same order, with the same N in --shard I/N")
	}
	for _, earlier := range kept {
		if suite != nil && earlier.Shard.Index == p.Shard.Index {
			return problem.New(fmt.Errorf("shard %d/%d is doubled: %s is left out, and %s is kept",
				p.Shard.Index, suite.Count, p.File, earlier.File),
				"give one file for each shard")
		}
		if suite == nil && p.Runs[0].ID != "" && p.Runs[0].ID == earlier.Runs[0].ID {
			return problem.New(fmt.Errorf("run %s is doubled: %s is left out, and %s is kept",
				p.Runs[0].ID, p.File, earlier.File),
				"give each file once")
		}
	}
	return nil
}

func missing(shards []*Part) []Run {
	var indexes []string
	for i, part := range shards {
		if part == nil {
			indexes = append(indexes, strconv.Itoa(i+1)+"/"+strconv.Itoa(len(shards)))
		}
	}
	if indexes == nil {
		return nil
	}
	return []Run{NotRun("missing shards", "",
		problem.New(fmt.Errorf("%s missing: %s", plural.Irregular(len(indexes), "shard is", "shards are"),
			escape.Clip(strings.Join(indexes, ", "), 200)),
			"see whether those jobs ran, and give merge their files"))}
}
