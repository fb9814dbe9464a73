package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"crosscheck/witness/filetext"
	"crosscheck/witness/report"
)

const maxShardMegabytes = 256

func (a *app) mergeCommand() *cobra.Command {
	var reports reportFlags
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Merge the results of a suite's shards into one report",
		Long: "Merge what crosscheck run --shard I/N --json printed for each shard.\nIt exits as run does. " +
			"A shard that is missing, doubled or from another suite is inconclusive.",
		Args: arguments(1, -1),
		RunE: func(_ *cobra.Command, files []string) error {
			if err := reports.prepare(); err != nil {
				return err
			}
			parts := make([]report.Part, len(files))
			for i, file := range files {
				document, err := readDocument(file)
				// The merge names the file.
				if failure, ok := errors.AsType[*fs.PathError](err); ok {
					err = failure.Err
				}
				parts[i] = report.Part{File: file, Document: document, Err: err}
			}
			merged := report.Merge(parts)
			if merged.Benchmark != nil && !a.json {
				out := stdout()
				out.Benchmark(*merged.Benchmark)
				out.Line()
			}
			return a.conclude(merged, &reports)
		},
	}
	reports.add(cmd)
	return cmd
}

func readDocument(path string) (report.Document, error) {
	file, err := os.Open(path)
	if err != nil {
		return report.Document{}, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("it is larger than %d MB", maxShardMegabytes)
	if info, err := file.Stat(); err == nil && info.Size() > maxShardMegabytes<<20 {
		return report.Document{}, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxShardMegabytes<<20+1))
	if err != nil {
		return report.Document{}, err
	}
	if len(data) > maxShardMegabytes<<20 {
		return report.Document{}, tooLarge
	}
	if data, err = filetext.Decode(data); err != nil {
		return report.Document{}, err
	}
	return report.Parse(data)
}
