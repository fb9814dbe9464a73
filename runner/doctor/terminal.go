package doctor

import (
	"cmp"
	"strings"
)

const (
	theTerminal subject = "terminal"
	size        subject = "size"
	encoding    subject = "encoding"
	colour      subject = "colour"
)

// Terminal describes where the console would open.
type Terminal struct {
	// Attached says that both input and output are a terminal.
	Attached      bool
	Width, Height int
	// MinWidth and MinHeight are what the console needs.
	MinWidth, MinHeight int
	Getenv              func(string) string
}

// CheckTerminal gives warnings at worst, since only the console needs a terminal.
func CheckTerminal(t Terminal) []Check {
	kind := t.Getenv("TERM")
	if !t.Attached || kind == "dumb" {
		const one = "a terminal"
		first := theTerminal.warning(
			"for the console, use a terminal (ssh -t, docker run -it); run, lint and mcp need none",
			"input or output is not a terminal")
		if t.Attached {
			first = theTerminal.warning("set TERM to your terminal's type, such as xterm-256color",
				"TERM is dumb, so the console will not open")
		}
		return []Check{first, size.needs(one), encoding.needs(one), colour.needs(one)}
	}
	return []Check{theTerminal.ok("TERM is %s", cmp.Or(kind, "not set")), checkSize(t), checkEncoding(t), checkColour(t)}
}

func checkSize(t Terminal) Check {
	switch {
	case t.Width == 0 || t.Height == 0:
		return size.warning("set it, as with stty cols 120 rows 40", "the terminal reports no size")
	case t.Width < t.MinWidth || t.Height < t.MinHeight:
		return size.warning("enlarge the window", "%dx%d, and the console needs %dx%d", t.Width,
			t.Height, t.MinWidth, t.MinHeight)
	}
	return size.ok("%dx%d", t.Width, t.Height)
}

func checkEncoding(t Terminal) Check {
	for _, name := range []string{"LC_ALL", "LC_CTYPE", "LANG"} {
		switch locale := t.Getenv(name); {
		case strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8"):
			return encoding.ok("%s is %s", name, locale)
		case locale != "":
			return encoding.warning("if borders and marks look wrong, set "+name+" to a UTF-8 locale, such as C.UTF-8",
				"%s is %s, and the console draws in UTF-8", name, locale)
		}
	}
	return encoding.warning("if borders and marks look wrong, set LANG to a UTF-8 locale, such as C.UTF-8",
		"no locale is set, and the console draws in UTF-8")
}

func checkColour(t Terminal) Check {
	switch kind := t.Getenv("TERM"); {
	case t.Getenv("NO_COLOR") != "":
		return colour.ok("off, as NO_COLOR asks")
	case kind == "" || strings.HasPrefix(kind, "vt1") || strings.HasPrefix(kind, "vt2") || strings.HasSuffix(kind, "-mono"):
		return colour.warning("set TERM to your terminal's type, such as xterm-256color, or set NO_COLOR=1",
			"TERM names no terminal with colour")
	}
	return colour.ok("on")
}
