package steps_test

import (
	"bytes"
	"image/color"
	"image/png"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/evals/steps"
	"crosscheck/scenarios"
	"crosscheck/witness"
)

func TestAFailuresScreenshotShowsItsSubject(t *testing.T) {
	t.Parallel()
	const far, subject = `<div style="height: 3000px"></div>`, `<p id=total style="background: #0f0; height: 50px">Blue mug</p>`
	const tool = `<script>document.modelContext.registerTool({name: 'save', description: 'Saves',
		execute({mark}) { if (mark) total.textContent = mark; return 'ok' }})</script>`
	e := enginetest.New(t, engine.Options{})
	for name, c := range map[string]struct{ body, observer, args string }{
		"checked":      {far + subject + far, `{dom: "#total"}`, `{}`},
		"in a pane":    {`<div style="height: 200px; overflow: auto">` + far + subject + `</div>`, `{dom: "#total"}`, `{}`},
		"in a frame":   {far + `<iframe srcdoc='` + far + subject + `'></iframe>`, `{dom: "#total"}`, `{}`},
		"missing rows": {far + subject, `{dom_all: "#total > li"}`, `{}`},
		"changed":      {far + subject, `{js: "0"}`, `{mark: Saved}`},
		"named":        {far + subject, `{js: "0"}`, `{item: Blue mug}`},
	} {
		site := browsertest.Serve(t, map[string]string{"/": "<!doctype html>" + c.body + tool}, nil)
		scenario, err := scenarios.Parse([]byte(`{observe: {it: `+c.observer+
			`, scroll: {js: scrollY}}, expect: {path: scroll, equals: 0},
			steps: [{call: save, args: `+c.args+`, expect: {path: it, changed: true, within: 0s}}]}`),
			name, ".", scenarios.LoadOptions{Site: site})
		if err != nil {
			t.Fatal(err)
		}
		var shot []byte
		run := e.Run(t, scenario, steps.Options{Actor: witness.System, Screenshot: func(png []byte) { shot = png }})
		picture, err := png.Decode(bytes.NewReader(shot))
		if err != nil || len(run.Findings) != 1 {
			t.Fatalf("%s: %v, with the findings %v", name, err, run.Findings)
		}
		// Down the picture's left part come the outline, the subject and the outline again.
		var seen string
		names := map[color.Color]string{color.RGBA{G: 0xff, A: 0xff}: "s", color.RGBA{R: 0xff, B: 0xb0, A: 0xff}: "o"}
		for y := range picture.Bounds().Dy() {
			if letter := names[color.RGBAModel.Convert(picture.At(200, y))]; letter != "" &&
				(seen == "" || seen[len(seen)-1:] != letter) {
				seen += letter
			}
		}
		if seen != "oso" {
			t.Errorf("%s: the picture shows %q, want the subject within its outline", name, seen)
		}
	}
}
