package watch

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/convert"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

func TestHowTrialsEnd(t *testing.T) {
	for name, test := range map[string]func(r *rig, trial uint64){
		"on time": func(r *rig, trial uint64) {
			pass(time.Minute - 1)
			r.wantSize(8, 16)
			pass(1)
			r.wantSize(4, 4)
			r.wantStatus(trial, protocol.Undone)
			if c := r.change(trial + 1); c.Op != protocol.OpUndo || c.Undoes != trial || c.From != protocol.FromAgent {
				r.Errorf("the undo is logged as %+v", c)
			}
			r.refused(keep(trial), protocol.CodeConflict)
			r.refused(undo(trial), protocol.CodeConflict)
		},
		"on close": func(r *rig, trial uint64) {
			r.set(maxOf(32), time.Hour)
			r.set(protocol.Patch{QueueCapacity: new(50)}, 0)
			r.watch.Close()
			r.wantSize(4, 4)
			r.wantStatus(trial, protocol.Undone)
			if r.pool.Settings().QueueCapacity != 50 {
				r.Error("closing undid a permanent change")
			}
			r.refused(protocol.Command{Op: protocol.OpSet, Patch: maxOf(8)}, protocol.CodeInvalid)
		},
		"on removal": func(r *rig, _ uint64) {
			r.watch.Remove("orders")
			r.wantSize(4, 4)
		},
		"kept": func(r *rig, trial uint64) {
			r.do(keep(trial))
			r.do(keep(trial))
			pass(2 * time.Minute)
			r.wantStatus(trial, protocol.Applied)
			r.watch.Close()
			r.wantSize(8, 16)
		},
		"undone and made again": func(r *rig, trial uint64) {
			taken := r.do(undo(trial)).Event.ID
			r.wantSize(4, 4)
			r.do(undo(taken))
			pass(2 * time.Minute)
			r.wantSize(8, 16)
			r.wantStatus(taken, protocol.Undone)
		},
		"not made again over a later change": func(r *rig, trial uint64) {
			taken := r.do(undo(trial)).Event.ID
			r.must(r.pool.ResizePool(4, 5))
			r.refused(undo(taken), protocol.CodeConflict)
		},
		"overtaken by the application at the last moment": func(r *rig, trial uint64) {
			pass(time.Minute - 1)
			r.must(r.pool.ResizePool(6, 6))
			pass(1)
			r.wantSize(6, 6)
			r.wantStatus(trial, protocol.Superseded)
		},
		"the application sets a core and the same max": func(r *rig, trial uint64) {
			r.must(r.pool.ResizePool(3, 16))
			pass(time.Minute)
			r.wantSize(3, 16)
			r.wantStatus(trial, protocol.Superseded)
		},
		"the application sets a max and the same core": func(r *rig, _ uint64) {
			r.must(r.pool.ResizePool(8, 20))
			r.watch.Close()
			r.wantSize(8, 20)
		},
		"the application sets something else": func(r *rig, _ uint64) {
			r.must(r.pool.ResizeQueue(50))
			pass(time.Minute)
			r.wantSize(4, 4)
		},
		"kept in a preview only": func(r *rig, trial uint64) {
			r.do(protocol.Command{Op: protocol.OpKeep, Change: trial, Preview: true})
			pass(time.Minute)
			r.wantSize(4, 4)
		},
		"overtaken by a viewer": func(r *rig, trial uint64) {
			r.set(sizeOf(10, 20), 0)
			r.wantStatus(trial, protocol.Superseded)
			r.refused(undo(trial), protocol.CodeConflict)
			r.refused(keep(trial), protocol.CodeConflict)
			pass(time.Minute)
			r.wantSize(10, 20)
		},
		"overtaken and set back to the trial's values": func(r *rig, _ uint64) {
			r.set(sizeOf(10, 20), 0)
			r.set(sizeOf(8, 16), 0)
			pass(time.Minute)
			r.wantSize(8, 16)
		},
		"partly overtaken": func(r *rig, trial uint64) {
			r.set(maxOf(20), 0)
			pass(time.Minute)
			r.wantSize(4, 20)
			if note := r.change(trial).Note; !strings.Contains(note, "changed since stays") {
				r.Errorf("note = %q", note)
			}
		},
		"as far as a later core allows": func(r *rig, _ uint64) {
			r.set(protocol.Patch{CoreWorkers: new(12)}, 0)
			pass(time.Minute)
			r.wantSize(12, 12)
		},
		"asked for again for good": func(r *rig, _ uint64) {
			r.set(sizeOf(8, 16), 0)
			pass(time.Minute)
			r.wantSize(8, 16)
		},
		"asked for again for longer": func(r *rig, _ uint64) {
			r.set(sizeOf(8, 16), 5*time.Minute)
			pass(4 * time.Minute)
			r.wantSize(8, 16)
			pass(time.Minute)
			r.wantSize(4, 4)
		},
		"under a shorter trial": func(r *rig, trial uint64) {
			r.set(sizeOf(32, 32), time.Second)
			pass(time.Second)
			r.wantSize(8, 16)
			r.wantStatus(trial, protocol.OnTrial)
			pass(time.Minute)
			r.wantSize(4, 4)
		},
		"under a change that is undone": func(r *rig, trial uint64) {
			r.do(undo(r.set(sizeOf(32, 32), 0)))
			r.wantStatus(trial, protocol.OnTrial)
			pass(time.Minute)
			r.wantSize(4, 4)
		},
		"under more trials than are remembered": func(r *rig, _ uint64) {
			for i := range 3 * maxChanges {
				r.set(sizeOf(9+i%2, 20+i%2), time.Minute)
			}
			r.watch.locked(func() {
				if n := len(r.watch.pools[0].changes); n > maxChanges {
					r.Errorf("%d changes are remembered", n)
				}
			})
			pass(time.Minute)
			r.wantSize(4, 4)
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, pool.Fixed(4, 10), func(r *rig) {
				trial := r.set(sizeOf(8, 16), time.Minute)
				r.wantSize(8, 16)
				r.wantStatus(trial, protocol.OnTrial)
				test(r, trial)
			})
		})
	}
}

// Whatever is tried, kept and undone, the settings are those that the changes
// still standing would give on their own.
func TestSettingsAreTheSumOfTheStandingChanges(t *testing.T) {
	type standing struct {
		id    uint64
		patch protocol.Patch
		until time.Time
	}
	for seed := range uint64(15) {
		withRig(t, pool.Config{MaxWorkers: 1}, func(r *rig) {
			random, first := rand.New(rand.NewPCG(seed, 1)), convert.Settings(r.pool.Settings())
			var model []standing
			for step := 1; step <= 30; step++ {
				var patch protocol.Patch
				if which := random.IntN(3); which != 0 {
					patch.MaxWorkers = new(1 + step)
				}
				if patch.IsZero() || random.IntN(2) == 0 {
					patch.QueueCapacity = &step
				}
				switch i := random.IntN(len(model) + 1); random.IntN(6) {
				case 0:
					model = append(model, standing{id: r.set(patch, 0), patch: patch})
				case 1, 2:
					length := time.Duration(1+random.IntN(4)) * time.Second
					model = append(model, standing{r.set(patch, length), patch, time.Now().Add(length)})
				case 3:
					if i < len(model) && r.try(keep(model[i].id)).Refusal == nil {
						model[i].until = time.Time{}
					}
				case 4:
					if i < len(model) && r.try(undo(model[i].id)).Refusal == nil {
						model = slices.Delete(model, i, i+1)
					}
				default:
					pass(time.Second)
				}
				model = slices.DeleteFunc(model, func(s standing) bool { return !s.until.IsZero() && !s.until.After(time.Now()) })
				want := first
				for _, s := range model {
					want = s.patch.Apply(want)
				}
				if got := convert.Settings(r.pool.Settings()); got != want {
					r.Fatalf("seed %d, step %d: %s", seed, step, protocol.Diff(want, got).Describe(want))
				}
			}
		})
	}
}
