package value

// ParseWhole is Parse that keeps nothing in parts, whatever the size.
var ParseWhole = parseWhole
