package console

// SmallestSize is the least that the console can be drawn in.
func SmallestSize() Size { return Size{Width: minWidth, Height: minHeight} }
