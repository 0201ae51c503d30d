package part

import (
	"bytes"
	"image"
	"image/png"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/lifeguard-pools/lifeguard/assets"
)

// Logo returns the application's icon. All share one decoded image, as Fyne
// decodes a resource at each refresh.
func Logo(side float32) *canvas.Image {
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
