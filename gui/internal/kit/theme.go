package kit

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// A Tone is a colour's role. The theme gives it a value for light and for dark.
type Tone = fyne.ThemeColorName

// The tones.
const (
	Clear   Tone = "clear"
	Ink     Tone = theme.ColorNameForeground
	Muted   Tone = "muted"
	Faint   Tone = theme.ColorNamePlaceHolder
	Ground  Tone = theme.ColorNameBackground
	Panel   Tone = "panel"
	Surface Tone = "surface"
	Border  Tone = theme.ColorNameSeparator
	Grid    Tone = "grid"
	Track   Tone = "track"
	Hover   Tone = theme.ColorNameHover

	// These say how things are. They are fit for text, and each has a [Tint].
	Accent Tone = theme.ColorNameHyperlink
	Good   Tone = theme.ColorNameSuccess
	Warn   Tone = theme.ColorNameWarning
	Bad    Tone = theme.ColorNameError

	// These are for the series of charts.
	Blue   Tone = "blue"
	Green  Tone = "green"
	Amber  Tone = "amber"
	Red    Tone = "red"
	Violet Tone = "violet"
)

// Tint returns the background that goes with text of a tone.
func Tint(t Tone) Tone {
	switch t {
	case Accent:
		return "accent-tint"
	case Good:
		return "good-tint"
	case Warn:
		return "warn-tint"
	case Bad:
		return "bad-tint"
	default:
		return Track
	}
}

// palette holds 0xRRGGBBAA for light and for dark.
var palette = map[Tone][2]uint32{
	Clear:   {0, 0},
	Ink:     {0x18202cff, 0xe5e9f0ff},
	Muted:   {0x515c6dff, 0xa0aabaff},
	Faint:   {0x646f80ff, 0x838ea0ff},
	Ground:  {0xf3f5f8ff, 0x0e1218ff},
	Panel:   {0xfbfcfdff, 0x12171fff},
	Surface: {0xffffffff, 0x171d27ff},
	Border:  {0xdde2e9ff, 0x283040ff},
	Grid:    {0xebeef3ff, 0x212936ff},
	Track:   {0xe8ecf1ff, 0x262e3cff},
	Hover:   {0x18202c0e, 0xffffff10},

	Accent: {0x1a5fd0ff, 0x74adffff}, Tint(Accent): {0xe6effdff, 0x192a45ff},
	Good: {0x12733fff, 0x52cf92ff}, Tint(Good): {0xe3f5eaff, 0x142d27ff},
	Warn: {0x935400ff, 0xf3b74fff}, Tint(Warn): {0xfef4e0ff, 0x2b251aff},
	Bad: {0xbf2a2aff, 0xff8079ff}, Tint(Bad): {0xfdecebff, 0x301d22ff},

	Blue:   {0x2a72e5ff, 0x5c9dffff},
	Green:  {0x129a78ff, 0x36c5a0ff},
	Amber:  {0xd27f00ff, 0xf0ae3cff},
	Red:    {0xdc3a45ff, 0xff6670ff},
	Violet: {0x8853dcff, 0xb48effff},

	theme.ColorNamePrimary:             {0x1f66dbff, 0x2f6fdeff},
	theme.ColorNameForegroundOnPrimary: {0xffffffff, 0xffffffff},
	theme.ColorNameForegroundOnError:   {0xffffffff, 0x1a0b0bff},
	theme.ColorNameButton:              {0x22385c1c, 0xb4cdff22},
	theme.ColorNameDisabledButton:      {0x22385c0c, 0xb4cdff0c},
	theme.ColorNameDisabled:            {0x8f99a8ff, 0x687385ff},
	theme.ColorNameInputBackground:     {0xf6f8faff, 0x0f141bff},
	theme.ColorNameInputBorder:         {0xc3cbd6ff, 0x394457ff},
	theme.ColorNameFocus:               {0x1f66db38, 0x5c9dff48},
	theme.ColorNameSelection:           {0x1f66db38, 0x5c9dff48},
	theme.ColorNameMenuBackground:      {0xffffffff, 0x1d2430ff},
	theme.ColorNameOverlayBackground:   {0xffffffff, 0x1d2430ff},
	theme.ColorNameScrollBar:           {0x18202c50, 0xffffff48},
	theme.ColorNameScrollBarBackground: {0, 0},
	theme.ColorNameShadow:              {0x18202c38, 0x00000080},
}

var sizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:            Body.Size,
	theme.SizeNameInnerPadding:    6,
	theme.SizeNameInlineIcon:      16,
	theme.SizeNameInputRadius:     6,
	theme.SizeNameSelectionRadius: 4,
	theme.SizeNameScrollBar:       10,
	theme.SizeNameScrollBarSmall:  4,
}

// A Theme is the monitor's look: [System], [Light] or [Dark].
type Theme string

// The themes.
const (
	System Theme = "system"
	Light  Theme = "light"
	Dark   Theme = "dark"
)

// Color implements [fyne.Theme].
func (t Theme) Color(name fyne.ThemeColorName, variant fyne.ThemeVariant) color.Color {
	side := 0
	if t == Dark || (t != Light && variant == theme.VariantDark) {
		side, variant = 1, theme.VariantDark
	} else {
		variant = theme.VariantLight
	}
	pair, ok := palette[name]
	if !ok {
		return theme.DefaultTheme().Color(name, variant)
	}
	c := color.NRGBA{R: uint8(pair[side] >> 24), G: uint8(pair[side] >> 16), B: uint8(pair[side] >> 8), A: uint8(pair[side])}
	if name == Ink {
		// Menus draw shortcuts with the low byte of 95% of this alpha. For a full
		// 0xffff that is too faint to read.
		return color.RGBA64{R: uint16(c.R) * 0x101, G: uint16(c.G) * 0x101, B: uint16(c.B) * 0x101, A: 0xff9c}
	}
	return c
}

// Font implements [fyne.Theme].
func (Theme) Font(style fyne.TextStyle) fyne.Resource { return theme.DefaultTheme().Font(style) }

// Icon implements [fyne.Theme].
func (Theme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }

// Size implements [fyne.Theme].
func (Theme) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := sizes[name]; ok {
		return size
	}
	return theme.DefaultTheme().Size(name)
}

// Color returns a tone's value in the current theme.
func Color(t Tone) color.NRGBA {
	c, _ := color.NRGBAModel.Convert(theme.Color(t)).(color.NRGBA)
	return c
}

// IsDark reports whether the current theme is a dark one.
func IsDark() bool { return Color(Ground).R < 0x80 }
