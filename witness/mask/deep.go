package mask

import (
	"encoding/json"
	"reflect"
	"slices"

	"crosscheck/witness"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

// Deep learns from payload, then returns a masked deep copy of it. It masks value.Value, json.RawMessage and
// plain strings. Named string types and tools' names are structure, and stay. Payload must hold no cycle.
func Deep[T any](m *Masker, payload T) T {
	m.learn(func(p *pass) {
		scratch := payload
		p.replace(reflect.ValueOf(&scratch).Elem(), public)
	})
	m.masking().replace(reflect.ValueOf(&payload).Elem(), public)
	return payload
}

var (
	valueType   = reflect.TypeFor[value.Value]()
	stringType  = reflect.TypeFor[string]()
	rawType     = reflect.TypeFor[json.RawMessage]()
	toolType    = reflect.TypeFor[witness.Tool]()
	changeType  = reflect.TypeFor[value.Change]()
	readingType = reflect.TypeFor[witness.Reading]()

	// structureFields name tools.
	structureFields = setOf("Tool ToolsAdded ToolsRemoved")
	// quotingFields are sentences that may quote their struct's values.
	quotingFields = setOf("Message Rule Detail Hint")
)

// replace masks what slot holds. Whatever slot points to is copied first, so the original stays as it was.
func (p *pass) replace(slot reflect.Value, level secrecy) {
	switch slot.Type() {
	case valueType:
		if masked, changed := p.named("", level, slot.Interface().(value.Value)); changed {
			slot.Set(reflect.ValueOf(masked))
		}
		return
	case stringType:
		if text := value.Text(slot.String()); level.hides(text) {
			masked, _ := p.named("", level, text)
			slot.SetString(masked.Str())
		} else {
			slot.SetString(p.text("", slot.String()))
		}
		return
	case rawType:
		if masked, changed := p.named("", level, value.ParseOrText(string(slot.Bytes()))); changed {
			slot.SetBytes([]byte(masked.String()))
			return
		}
	}
	switch slot.Kind() {
	case reflect.Struct:
		p.labelled(slot)
		p.fields(slot)
	case reflect.Array:
		p.elements(slot, level)
	case reflect.Slice, reflect.Pointer, reflect.Interface, reflect.Map:
		if !slot.IsNil() {
			slot.Set(p.copyOf(slot, level))
		}
	}
}

// labelled masks the parts of a page by their labels.
func (p *pass) labelled(slot reflect.Value) {
	switch part := slot.Addr().Interface().(type) {
	case *witness.PageChange:
		p.pageChange(part)
	case *record.PageShown:
		part.Lines = slices.Clone(part.Lines)
		for i, line := range part.Lines {
			part.Lines[i] = p.pageLine(line)
		}
	}
}

func (p *pass) copyOf(original reflect.Value, level secrecy) reflect.Value {
	switch original.Kind() {
	case reflect.Slice:
		fresh := reflect.MakeSlice(original.Type(), original.Len(), original.Len())
		reflect.Copy(fresh, original)
		p.elements(fresh, level)
		return fresh
	case reflect.Pointer:
		return p.replaced(original.Elem(), level).Addr()
	case reflect.Interface:
		return p.replaced(original.Elem(), level)
	default:
		fresh := reflect.MakeMapWithSize(original.Type(), original.Len())
		for key, element := range original.Seq2() {
			keyLevel := level
			if key.Kind() == reflect.String {
				keyLevel = max(level, secrecyOf(key.String()))
			}
			fresh.SetMapIndex(p.replaced(key, public), p.replaced(element, keyLevel))
		}
		return fresh
	}
}

func (p *pass) replaced(original reflect.Value, level secrecy) reflect.Value {
	fresh := reflect.New(original.Type()).Elem()
	fresh.Set(original)
	p.replace(fresh, level)
	return fresh
}

func (p *pass) elements(list reflect.Value, level secrecy) {
	if list.Type().Elem().Kind() == reflect.Uint8 {
		return
	}
	for i := range list.Len() {
		p.replace(list.Index(i), level)
	}
}

func (p *pass) fields(object reflect.Value) {
	level := p.subjectSecrecy(object)
	var hidden []value.Value
	var sentences []reflect.Value
	for i := range object.NumField() {
		field, slot := object.Type().Field(i), object.Field(i)
		isStruct := slot.Kind() == reflect.Struct && field.Type != valueType
		switch {
		case field.Anonymous && isStruct:
			p.fields(slot)
		case !field.IsExported():
		case structureFields[field.Name] && !isStruct,
			field.Name == "Name" && (object.Type() == toolType || object.Type() == readingType):
			if slot.Kind() == reflect.Slice && !slot.IsNil() {
				slot.Set(reflect.AppendSlice(reflect.MakeSlice(field.Type, 0, slot.Len()), slot))
			}
		case field.Type == valueType && field.Name == "Schema":
			slot.Set(reflect.ValueOf(p.schema(slot.Interface().(value.Value))))
		case field.Type == valueType:
			if v := slot.Interface().(value.Value); level.hides(v) {
				hidden = append(hidden, v)
			}
			p.replace(slot, level)
		case field.Type == stringType && quotingFields[field.Name]:
			sentences = append(sentences, slot)
		default:
			p.replace(slot, public)
		}
	}
	for _, slot := range sentences {
		if !p.learning {
			slot.SetString(withoutQuoted(slot.String(), hidden))
		}
		p.replace(slot, public)
	}
}

// subjectSecrecy is the secrecy of what a struct is about, by its Path or Name. A secret observer is
// remembered, because a change or a finding under it has only its path to show for that.
func (p *pass) subjectSecrecy(object reflect.Value) secrecy {
	if object.Type() == readingType && object.FieldByName("Secret").Bool() {
		p.masker.roots.Store(object.FieldByName("Name").String(), true)
		return secret
	}
	// What a secret has replaced was one too, though it may never have been sent.
	if object.Type() == changeType {
		if after := object.FieldByName("After").Interface().(value.Value).Str(); after != "" && p.masker.Text(after) == Masked {
			return secret
		}
	}
	level := public
	for _, name := range []string{"Path", "Name"} {
		field, ok := object.Type().FieldByName(name)
		if !ok || len(field.Index) > 1 || field.Type != stringType {
			continue
		}
		subject := object.Field(field.Index[0]).String()
		if _, isSecret := p.masker.roots.Load(rootOf(subject)); isSecret {
			return secret
		}
		level = max(level, pathSecrecy(subject))
	}
	return level
}
