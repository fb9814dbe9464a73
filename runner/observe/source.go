package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"crosscheck/scenarios"
	"crosscheck/witness/escape"
	"crosscheck/witness/value"
)

const maxComplaint = 300

// queryNote is a remark on the query itself. Any other warning may mean that some data could not be read.
var queryNote = regexp.MustCompile(`^PromQL (info|warning)\b`)

// Ask reads JSON from an API below the source that o queries, within ReadTimeout.
func (s *Set) Ask(ctx context.Context, o scenarios.Observer, path string, parameters url.Values) (value.Value, error) {
	if o.Unavailable != "" {
		return value.Value{}, errors.New(o.Unavailable)
	}
	source := s.Sources.For(o.Kind)
	if source.URL == "" {
		return value.Value{}, fmt.Errorf("sources does not say where %s is", o.Kind)
	}
	base, err := s.Base.Parse(source.URL)
	if err != nil {
		return value.Value{}, err
	}
	base.Path = cmp.Or(base.Path, "/")
	target, query := base.JoinPath(path), base.Query()
	maps.Copy(query, parameters)
	target.RawQuery = query.Encode()

	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	response, err := s.send(ctx, http.MethodGet, target, scenarios.Observer{Headers: source.Headers})
	if err != nil {
		return value.Value{}, err
	}
	defer response.Body.Close()
	body, err := readBody(response)
	if err != nil {
		return value.Value{}, err
	}
	answer, err := value.Parse(body)
	switch {
	case response.StatusCode == http.StatusUnauthorized && source.Headers.Len() == 0:
		return value.Value{}, fmt.Errorf("%s answered %s; give sources.%s its headers, such as X-Scope-OrgID or Authorization",
			target.Path, response.Status, o.Kind)
	case response.StatusCode >= http.StatusMultipleChoices, answer.Get("status").Str() == "error":
		// Prometheus explains in an object, Alertmanager in a JSON string, and Loki often in plain text.
		complaint := cmp.Or(answer.Get("error").Str(), answer.Get("message").Str(), answer.Str(),
			strings.TrimSpace(string(body)), "no reason given")
		return value.Value{}, fmt.Errorf("%s answered %s: %s", target.Path, response.Status,
			escape.Clip(s.Masker.Text(complaint), maxComplaint))
	case err != nil:
		return value.Value{}, fmt.Errorf("%s did not answer with JSON", target.Path)
	}
	for _, warning := range answer.Get("warnings").Items() {
		if !queryNote.MatchString(warning.Str()) {
			return value.Value{}, fmt.Errorf("%s gave a partial answer: %s", target.Path,
				escape.Clip(s.Masker.Text(warning.Plain()), maxComplaint))
		}
	}
	return answer, nil
}
