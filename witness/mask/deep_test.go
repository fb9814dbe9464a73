package mask

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func encoded[T any](t *testing.T, payload T) string {
	t.Helper()
	data, err := json.Marshal(payload)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDeepMasksACopyOfAWholePayload(t *testing.T) {
	var payload record.Payload = record.CallEnded{
		CallID: "e7", Status: witness.StatusError, Message: "hunter22 was refused",
		Reply: value.MustParse(`{"echo":"hunter22","password":"hunter22","secret":"log_in","total":20.00}`),
		Changes: []value.Change{{Path: `localStorage["auth-token"].v`, After: value.Text("zz")},
			{Path: "cart.total", After: value.Int(25)}},
		Effects: witness.Effects{
			Requests:   []witness.Request{{Method: "GET", URL: "/in?p=hunter22"}},
			ToolsAdded: []string{"log_in"}, ConsoleErrors: []string{"bad hunter22"},
		},
		Checks: []witness.CheckResult{{Path: "card.cvv", Rule: "equals 737", Expected: value.Int(737),
			Seen: value.Text("qx"), Detail: `"qx" is not 7370`}},
		Findings: []witness.Finding{
			{Tool: "log_in", Path: "user.pin", Seen: value.Int(99), Message: "user.pin is 99"},
			{Path: `items[?@.name=="secret"].quantity`, Seen: value.Int(3), Message: "it is 3"},
		},
	}
	before := encoded(t, payload)
	got := Deep(New(), payload).(record.CallEnded)
	if encoded(t, payload) != before {
		t.Error("the input changed")
	}
	for _, leak := range []string{"hunter22", "zz", "qx", "99", "737,", `737"`} {
		if strings.Contains(encoded(t, got), leak) {
			t.Errorf("%s shows in %s", leak, encoded(t, got))
		}
	}
	for _, pair := range [][2]string{
		{got.Message, "[masked] was refused"}, {got.Checks[0].Detail, `"[masked]" is not 7370`},
		{got.Findings[0].Tool, "log_in"}, {got.Effects.ToolsAdded[0], "log_in"}, {got.Findings[1].Message, "it is 3"},
		{got.Reply.Get("total").String(), "20.00"}, {got.Changes[1].After.String(), "25"},
		{got.Changes[0].Before.String(), "absent"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %s, want %s", pair[0], pair[1])
		}
	}
}

func TestStructureSurvives(t *testing.T) {
	m := New()
	m.AddSecret("set_password")
	m.AddSecret("confirm")
	schema := value.MustParse(`{"properties":{"password":{"type":"string","description":"the new password"}}}`)
	for _, payload := range []record.Payload{
		record.ToolsListed{Tools: []record.ListedTool{{Tool: witness.Tool{Name: "set_password",
			Description: "the new password", Schema: schema}, Access: witness.AccessConfirm}}},
		record.RequestOpened{About: record.RequestConfirm, Calls: []witness.ToolCall{{Tool: "set_password"}},
			Expires: time.Unix(5, 0)},
		&record.RunStarted{Name: "password", Site: "practice:store"},
		nil,
	} {
		if got := Deep(m, payload); !reflect.DeepEqual(got, payload) {
			t.Errorf("got %+v, want %+v", got, payload)
		}
	}
}

func TestASecretObserverStaysSecretInLaterPayloads(t *testing.T) {
	m := New()
	state := Deep(m, witness.Observation{{Name: "who", Secret: true, Value: value.MustParse(`{"a":"r4nd0m-55"}`)},
		{Name: "jwt", Value: value.Text("x")}})
	if state[0].Value.Str() != Masked || state[1].Value.Str() != Masked || m.Text("r4nd0m-55") != Masked {
		t.Errorf("got %+v", state)
	}
	changes := Deep(m, []value.Change{{Path: "who.a", After: value.Text("new")}, {Path: "whole", After: value.Text("new")}})
	if changes[0].After.Str() != Masked || changes[1].After.Str() != "new" {
		t.Errorf("got %+v", changes)
	}
}

func TestDeepFollowsMapsPointersAndRawJSON(t *testing.T) {
	type report struct {
		Headers map[string]string
		Note    *string
		Raw     json.RawMessage
	}
	given := report{map[string]string{"X-Api-Key": "k-123", "Accept": "*/*"}, new("sent k-123"), json.RawMessage(`{"pin":1}`)}
	before := encoded(t, given)
	want := `{"Headers":{"Accept":"*/*","X-Api-Key":"[masked]"},"Note":"sent [masked]","Raw":{"pin":"[masked]"}}`
	if got := encoded(t, Deep(New(), given)); got != want || encoded(t, given) != before {
		t.Errorf("got %s, leaving %s", got, encoded(t, given))
	}
}

func BenchmarkDeep(b *testing.B) {
	const item = `{"productId":"mug-ceramic-001","title":"A mug: 350 ml","url":"https://example.com/p?id=4","quantity":1,"price":25.00}`
	list := func(n int) value.Value { return value.MustParse("[" + strings.Repeat(item+",", n) + item + "]") }
	m := New()
	for i := range maxRemembered {
		m.Learn(token(i))
	}
	for name, reply := range map[string]value.Value{
		"cart":      list(2),
		"32MB_json": list(32 << 20 / len(item)),
		"32MB_text": value.Text(strings.Repeat("Some words about a mug, at 25.00 each. ", 32<<20/39)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Deep(m, record.CallEnded{Reply: reply})
			}
		})
	}
}

func TestWhatASecretReplacesIsMasked(t *testing.T) {
	m := New()
	m.AddSecret("zq81Lm4Xw7Rt2Vb9")
	change := value.Change{Path: "localStorage.k", Before: value.Text("older4Xw7Rt2Vb9"), After: value.Text("zq81Lm4Xw7Rt2Vb9")}
	if masked := Deep(m, change); masked.Before.Str() != Masked {
		t.Errorf("the earlier value reads %s", masked.Before)
	}
}
