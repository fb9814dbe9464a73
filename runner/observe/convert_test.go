package observe

import "testing"

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"$1,234.50": "1234.50", "1.234,50 €": "1234.50", "1\u202f234,5 kr": "1234.5", "CHF 1’234.50": "1234.50",
		"₹1,23,456": "123456",
		"¥1,200":    "1200", "1.234.567": "1234567", "0,125": "0.125", "12,99€": "12.99", "Rs.500": "500",
		"$.99": "0.99", "3 items.": "3",
		"Cart (3)": "3", "SKU-12": "12", "Total - $5": "5", "2kg": "2", "-$5.00": "-5.00", "−5 €": "-5",
		"$-5": "-5", "-US$5": "-5", "- $5": "-5", "($5.00)": "-5.00",
		"Free": "", "2 of 3": "", "$10 $8": "", "25.12.2026": "", "1.2k": "",
	} {
		got, err := numberIn(text, notation{})
		if (err != nil) != (want == "") || err == nil && got.String() != want {
			t.Errorf("%q gives %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestANumberFollowsItsLanguage(t *testing.T) {
	english, german, french := notation{decimal: ".", group: ","}, notation{decimal: ",",
		group: "."}, notation{decimal: ",", group: "\u202f"}
	attribute := notation{decimal: ",", group: ".", plain: true}
	for _, c := range []struct {
		text    string
		written notation
		want    string
	}{
		{"1.234 €", german, "1234"}, {"1,234 kg", german, "1.234"}, {"12.50", german, "12.50"}, {"$1,234", german, ""},
		{"1.234 kg", english, "1.234"}, {"1,234 items", english, "1234"}, {"1.234 €", english, ""},
		{"1,234", french, "1.234"}, {"1.234", french, ""},
		{"1.234", notation{}, ""}, {"1,234", notation{}, ""}, {"1.234 €", notation{}, ""}, {"1234.567", notation{}, "1234.567"},
		{"-1.234", attribute, "-1.234"}, {"1.234 €", attribute, "1234"},
	} {
		got, err := numberIn(c.text, c.written)
		if (err != nil) != (c.want == "") || err == nil && got.String() != c.want {
			t.Errorf("%+v gives %s, %v", c, got, err)
		}
	}
}
