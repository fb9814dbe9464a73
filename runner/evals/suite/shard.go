package suite

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

const jobIndexVariable = "JOB_COMPLETION_INDEX"

// Shard is one of Count parts of a suite. Index counts from 1.
type Shard struct{ Index, Count int }

// ParseShard reads I/N. In job/N, the index is that of a Kubernetes indexed job, which counts from 0.
func ParseShard(text string, env func(string) string) (Shard, error) {
	const hint = "write I/N with I from 1 to N, such as 2/4; in a Kubernetes indexed job, write job/N"
	first, second, _ := strings.Cut(text, "/")
	count, err := strconv.Atoi(second)
	if err != nil || count < 1 {
		return Shard{}, problem.New(fmt.Errorf("%q is not a shard", text), hint)
	}
	if count > report.MaxShards {
		return Shard{}, problem.New(fmt.Errorf("a suite has at most %d shards", report.MaxShards), "use fewer")
	}
	if first == "job" {
		index, err := strconv.Atoi(env(jobIndexVariable))
		if err != nil || index < 0 || index >= count {
			return Shard{}, problem.New(fmt.Errorf("shard %s needs %s to be from 0 to %d, and it is %q",
				text, jobIndexVariable, count-1, env(jobIndexVariable)),
				"set the job's completionMode to Indexed and its completions to "+second)
		}
		return Shard{index + 1, count}, nil
	}
	index, err := strconv.Atoi(first)
	if err != nil || index < 1 || index > count {
		return Shard{}, problem.New(fmt.Errorf("there is no shard %s", text), hint)
	}
	return Shard{index, count}, nil
}

// Pick takes every Count-th item from Index on, and returns them with the label by which a merge knows them.
func (s Shard) Pick(items []Item) ([]Item, *report.Shard) {
	var picked []Item
	for i := s.Index - 1; i < len(items); i += s.Count {
		picked = append(picked, items[i])
	}
	return picked, &report.Shard{Index: s.Index, Count: s.Count, Suite: digest(items), Total: len(items)}
}

// digest covers the files' names and text. It leaves out what differs between honest shards: folders, line ends and --site.
func digest(items []Item) string {
	sum := sha256.New()
	for i, item := range items {
		fmt.Fprintf(sum, "%q\n", filepath.Base(item.Source))
		if i == 0 || items[i-1].Source != item.Source {
			fmt.Fprintf(sum, "%x\n", sha256.Sum256(bytes.ReplaceAll(head(item.Source), []byte("\r"), nil)))
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// head is empty for a practice site, and for a file whose item already says why it cannot be read.
func head(path string) []byte {
	const limit = 4 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return data
}
