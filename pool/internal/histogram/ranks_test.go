package histogram

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestRanksAreNearTheExactPercentiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	type timed struct{ at, took time.Duration }
	var (
		ranks Ranks
		all   []timed
		now   time.Duration
	)
	check := func(got Percentiles, since time.Duration) {
		t.Helper()
		var exact []time.Duration
		for _, s := range all {
			if s.at >= since {
				exact = append(exact, s.took)
			}
		}
		slices.Sort(exact)
		for percent, d := range map[int]time.Duration{50: got.P50, 95: got.P95, 99: got.P99} {
			var want time.Duration
			if len(exact) > 0 {
				want = exact[(percent*len(exact)+99)/100-1]
			}
			if (d - want).Abs() > want*45/1000 {
				t.Fatalf("at %v, p%d since %v = %v, want %v", now, percent, since, d, want)
			}
		}
	}
	for range 300 {
		now += time.Duration(random.ExpFloat64() * float64(2*time.Second))
		for range random.IntN(3) * 10 {
			took := time.Duration(math.Pow(10, 3+7*random.Float64()))
			ranks.Add(BucketOf(took), 1, now)
			all = append(all, timed{now, took})
		}
		recent, overall := ranks.Read(now)
		check(recent, now.Truncate(slotLength)-(slots-1)*slotLength)
		check(overall, 0)
	}
}

func BenchmarkRanks(b *testing.B) {
	var ranks Ranks
	var now time.Duration
	b.Run("add", func(b *testing.B) {
		for b.Loop() {
			now += 10 * time.Microsecond
			ranks.Add(Bucket(160+now%301), 1, now)
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			ranks.Read(now)
		}
	})
}
