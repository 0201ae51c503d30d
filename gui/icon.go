package gui

import (
	"bytes"
	"image"
	"image/png"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/lifeguard-pools/lifeguard/assets"
)

// Icon is the application's icon.
var Icon fyne.Resource = fyne.NewStaticResource("lifeguard.png", assets.Icon)

// logo shares one decoded icon, as Fyne decodes a resource at each refresh.
func logo(side float32) *canvas.Image {
	picture := canvas.NewImageFromImage(decodedIcon())
	picture.SetMinSize(fyne.NewSquareSize(side))
	return picture
}

var decodedIcon = sync.OnceValue(func() image.Image {
	icon, err := png.Decode(bytes.NewReader(assets.Icon))
	if err != nil {
		panic(err) // the icon is built in
	}
	return icon
})
