package chart

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/lifeguard-pools/lifeguard/internal/viewer/plot"
)

var (
	red   = color.NRGBA{R: 255, A: 255}
	blue  = color.NRGBA{B: 255, A: 255}
	start = time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC)
)

const width, height = marginLeft + 400 + marginRight, marginTop + 100 + marginBottom

func look(t testing.TB) Look {
	font, err := ParseFont(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	black := color.NRGBA{A: 255}
	return Look{Scale: 1, Font: font, Background: black, Grid: black, Label: black, Ink: black}
}

// plotOf returns n samples, a second apart, that fill the range.
func plotOf(n int, style plot.Style, value func(i int) float32) *plot.Plot {
	p := &plot.Plot{
		From: start, To: start.Add(time.Duration(n-1) * time.Second), Gaps: make([]bool, n), Series: []plot.Series{{Color: red, Style: style}},
		Axis: plot.Axis{Format: func(v float64) string { return strconv.FormatFloat(v, 'g', 3, 64) }},
	}
	for i := range n {
		p.Times = append(p.Times, start.Add(time.Duration(i)*time.Second).UnixNano())
		p.Series[0].Values = append(p.Series[0].Values, value(i))
	}
	return p
}

// top returns how far above the axis a colour reaches in some columns of the
// plotting area, or -1.
func top(img *image.RGBA, from, to int, c color.NRGBA) int {
	for y := range height {
		for x := from; x < to; x++ {
			if got := img.RGBAAt(marginLeft+x, y); got.R&c.R > 60 || got.B&c.B > 60 {
				return marginTop + 100 - y
			}
		}
	}
	return -1
}

func near(got, want int) bool { return got >= want-1 && got <= want+1 }

func TestSpikeOfOneSampleIsDrawn(t *testing.T) {
	p := plotOf(100_000, plot.Solid, func(i int) float32 {
		if i == 50_000 {
			return 100
		}
		return 25
	})
	img := new(Painter).Chart(p, width, height, look(t))
	if level, spike := top(img, 10, 190, red), top(img, 198, 202, red); !near(level, 25) || !near(spike, 100) {
		t.Errorf("the level is at %d and the spike at %d, want 25 and 100", level, spike)
	}
}

func TestGapsAndUnknownValuesLeaveHoles(t *testing.T) {
	for _, style := range []plot.Style{plot.Solid, plot.Area, plot.Stacked} {
		for _, bad := range []float32{-1, float32(math.NaN()), float32(math.Inf(1))} {
			p := plotOf(11, style, func(int) float32 { return 100 })
			p.Series[0].Values[2], p.Gaps[8] = bad, true
			img := new(Painter).Chart(p, width, height, look(t))
			if unknown, gap, rest := top(img, 45, 115, red), top(img, 285, 315, red), top(img, 150, 250, red); unknown >= 0 || gap >= 0 || !near(rest, 100) {
				t.Errorf("style %d with %v: drawn to %d at the unknown value, %d in the gap and %d elsewhere", style, bad, unknown, gap, rest)
			}
		}
	}
}

func TestBandsStack(t *testing.T) {
	p := plotOf(10, plot.Stacked, func(int) float32 { return 30 })
	p.Series = append(p.Series, plot.Series{Color: blue, Style: plot.Stacked, Values: slices.Repeat([]float32{70}, 10)})
	img := new(Painter).Chart(p, width, height, look(t))
	if lower, upper := top(img, 10, 390, red), top(img, 10, 390, blue); !near(lower, 30) || !near(upper, 100) {
		t.Errorf("the bands reach %d and %d, want 30 and 100", lower, upper)
	}
}

func TestFarLimitDoesNotFlattenTheSeries(t *testing.T) {
	for _, tt := range []struct {
		limit                float32
		series, limitDrawnAt int
	}{{1000, 10, 100}, {50_000, 100, -1}} {
		p := plotOf(10, plot.Solid, func(int) float32 { return 100 })
		p.Axis.Far, p.Axis.Small, p.Series = 20, 50, append(p.Series, plot.Series{Color: blue, Style: plot.Dashed, Values: slices.Repeat([]float32{tt.limit}, 10)})
		img := new(Painter).Chart(p, width, height, look(t))
		if series, limit := top(img, 10, 390, red), top(img, 10, 390, blue); !near(series, tt.series) || !near(limit, tt.limitDrawnAt) {
			t.Errorf("100 of %v is drawn at %d and the limit at %d, want %d and %d", tt.limit, series, limit, tt.series, tt.limitDrawnAt)
		}
	}
}

func TestAChartWithNoRoomForAxesStillHasItsLine(t *testing.T) {
	p := plotOf(11, plot.Solid, func(int) float32 { return 100 })
	p.Cursor, p.Marks = start, []plot.Mark{{Time: start, Color: blue}, {Time: start, Label: "restart"}}
	for h := range 2 * leastWithAxes {
		if img := new(Painter).Chart(p, width, h, look(t)); h >= 10 && top(img, 100, 300, red) < 0 {
			t.Errorf("a chart of height %d is blank", h)
		}
	}
}

func TestMarkIsWhereThePointerFindsIt(t *testing.T) {
	p := plotOf(101, plot.Solid, func(int) float32 { return 1 })
	p.Marks = []plot.Mark{{Time: start.Add(25 * time.Second), Color: blue}, {Time: start.Add(-time.Hour), Color: blue}}
	img := new(Painter).Chart(p, width, height, look(t))
	if top(img, 99, 101, blue) < 100 || top(img, -marginLeft, 90, blue) >= 0 || Share(marginLeft+100, width) != 0.25 {
		t.Error("the one mark in range is not drawn a quarter of the way along")
	}
}

func TestADiamondAndALabelLeaveEachOtherWhole(t *testing.T) {
	draw := func(marks ...plot.Mark) *image.RGBA {
		p := plotOf(101, plot.Solid, func(int) float32 { return 0 })
		p.Marks = marks
		return new(Painter).Chart(p, width, height, look(t))
	}
	restart, change := plot.Mark{Time: start.Add(50 * time.Second), Color: red, Label: "restart"}, plot.Mark{Time: start.Add(52 * time.Second), Color: blue}
	for _, both := range []*image.RGBA{draw(restart, change), draw(change, restart)} {
		if above := marginTop * both.Stride; !slices.Equal(both.Pix[:above], draw(restart).Pix[:above]) {
			t.Error("the diamond covers the label")
		}
		if top(both, 204, 206, blue) < 0 {
			t.Error("there is no diamond beside its line")
		}
	}
}

func TestAnyInputGivesAPictureOfTheSizeAskedFor(t *testing.T) {
	random, l := rand.New(rand.NewPCG(1, 2)), look(t)
	values := []float32{0, 1e-30, 1, 7, -3, math.MaxFloat32, float32(math.NaN()), float32(math.Inf(-1))}
	spans := []time.Duration{-1, 0, 1, time.Minute, 1000 * time.Hour, math.MaxInt64}
	var painter Painter
	for range 1000 {
		p := plotOf(random.IntN(20), plot.Style(random.IntN(int(plot.Stacked)+1)), func(int) float32 { return values[random.IntN(len(values))] })
		for i := range p.Times {
			if random.IntN(4) == 0 {
				p.Times[i], p.Gaps[i] = random.Int64(), random.IntN(2) == 0
			}
		}
		p.Axis.Scale, p.To, p.Cursor = plot.Scale(random.IntN(int(plot.Decades)+1)), start.Add(spans[random.IntN(len(spans))]), start
		w, h := 1+random.IntN(200), 1+random.IntN(100)
		if got := painter.Chart(p, w, h, l).Rect.Size(); got != image.Pt(w, h) {
			t.Fatalf("the chart is %v, want %d by %d", got, w, h)
		}
		if got := painter.Sparkline(p, w, h, 2).Rect.Size(); got != image.Pt(w, h) {
			t.Fatalf("the sparkline is %v, want %d by %d", got, w, h)
		}
	}
}

func BenchmarkChart(b *testing.B) {
	for _, n := range []int{120, 3600} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			p, l := plotOf(n, plot.Area, func(i int) float32 { return float32(50 + 40*math.Sin(float64(i)/9)) }), look(b)
			var painter Painter
			for b.Loop() {
				painter.Chart(p, 390, 220, l)
			}
		})
	}
}

func TestWashBlendsEachChannelAlone(t *testing.T) {
	for alpha := range uint32(256) {
		for _, under := range [][4]uint8{{255, 255, 255, 255}, {0, 0, 0, 0}, {255, 0, 23, 200}} {
			got, over := under, [4]uint8{255, 114, 0, 255}
			washOf(color.NRGBA{R: over[0], G: over[1], B: over[2]}, alpha).over(got[:])
			for i := range got {
				if want := (uint32(under[i])*(255-alpha) + uint32(over[i])*alpha) / 255; uint32(got[i]) != want {
					t.Fatalf("%v at %d over %v gives %v, want %d in channel %d", over, alpha, under, got, want, i)
				}
			}
		}
	}
}
