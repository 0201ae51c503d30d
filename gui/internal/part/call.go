package part

import (
	"fmt"
	"path"

	"fyne.io/fyne/v2"

	"github.com/lifeguard-pools/lifeguard/gui/internal/kit"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// CallHeight is that of a row from [NewCallRow].
const CallHeight = 20

// NewCallRow returns a table's row for one level of a stack. One with no file is a remark.
func NewCallRow() (fyne.CanvasObject, func(protocol.Call)) {
	function, where := kit.NewText("", kit.Code.Name()), kit.NewText("", kit.Small.In(kit.Faint).Right().Name())
	return kit.Column(0, kit.Fixed(CallHeight, kit.Pad(14, 0, kit.Row(14, kit.Grow(function), kit.AtMost(190, where))))), func(c protocol.Call) {
		function.SetIn(FigureTone(say.Plumbing(c.Func) || c.File == ""), path.Base(c.Func))
		where.Set(fmt.Sprintf("%s:%d", path.Base(c.File), c.Line))
		kit.Show(where, c.File != "")
	}
}
