package ctl

import (
	"maps"
	"net/netip"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/change"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The shapes that --json prints, beyond those of the wire. A list is never null.

type agentJSON struct {
	Instance string     `json:"instance"`
	Addr     string     `json:"addr"`
	IP       netip.Addr `json:"ip,omitzero"`
	Status   string     `json:"status"`
	Error    string     `json:"error,omitempty"`
	*protocol.Hello
	Verdict protocol.Verdict  `json:"verdict,omitempty"`
	Process *protocol.Process `json:"process,omitempty"`
	Pools   []string          `json:"pools"`
}

func agentToJSON(in viewer.Instance) agentJSON {
	a := agentJSON{Instance: in.Label, Addr: in.Addr, IP: in.IP, Status: in.Status.String(), Error: errorText(in.Err), Verdict: in.Verdict, Pools: []string{}}
	if in.Frame != nil {
		a.Hello, a.Process = &in.Hello, &in.Frame.Process
		a.Pools = each(in.Frame.Pools, func(p protocol.Pool) string { return p.Name })
	}
	return a
}

type statsJSON struct {
	Time   time.Time   `json:"time"`
	Pools  []poolJSON  `json:"pools"`
	Agents []agentJSON `json:"agents"`
}

func statsToJSON(m *viewer.Monitor, pools []viewer.Pool) statsJSON {
	return statsJSON{m.Now(), each(pools, poolToJSON), each(m.Instances(), agentToJSON)}
}

// entries yields each pool and each of its instances, by app, name and instance.
func (s statsJSON) entries(yield func([3]string, *poolJSON) bool) {
	for i, p := range s.Pools {
		if !yield([3]string{p.App, p.Name}, &s.Pools[i]) {
			return
		}
		for j := range p.Instances {
			if !yield([3]string{p.App, p.Name, p.Instances[j].Instance}, &p.Instances[j]) {
				return
			}
		}
	}
}

type poolJSON struct {
	protocol.Pool
	App string `json:"app,omitempty"`

	// The wire leaves out counts of 0, but scripts compare these.
	Completed *uint64 `json:"completed"`
	Succeeded *uint64 `json:"succeeded"`
	Failed    *uint64 `json:"failed"`
	Rejected  *uint64 `json:"rejected"`
	Expired   *uint64 `json:"expired"`
	Renewed   uint64  `json:"renewed"`

	Current object                `json:"current"`
	Stale   bool                  `json:"stale,omitempty"`
	Waits   []viewer.PriorityWait `json:"currentByPriority,omitempty"`

	Total     *viewer.Sizes  `json:"total,omitempty"`
	Instances []poolJSON     `json:"instances,omitempty"`
	Instance  string         `json:"instance,omitempty"`
	Outlier   string         `json:"odd,omitempty"`
	Differs   protocol.Patch `json:"differs,omitzero"`
}

func poolToJSON(p viewer.Pool) poolJSON {
	figures := func(p protocol.Pool, current viewer.Figures, stale bool) poolJSON {
		count := func(f protocol.Figure, n uint64) *uint64 { return orNull(p.Reports(f), n) }
		return poolJSON{
			Pool: p, Current: figuresToJSON(&current), Stale: stale, Renewed: p.Renewed,
			Completed: count("succeeded", p.Completed()), Succeeded: count("succeeded", p.Succeeded),
			Failed: count("failed", p.Failed), Rejected: count("rejected", p.Rejected), Expired: count("expired", p.Expired),
		}
	}
	j := figures(p.Pool, p.Current, p.Stale)
	j.App, j.Waits = p.Key.App, p.PriorityWaits()
	if len(p.Members) > 1 {
		j.Total = &p.Total
		j.Instances = each(p.Members, func(m viewer.Member) poolJSON {
			j := figures(m.Pool, m.Current, m.Stale)
			j.Instance, j.Outlier, j.Differs = m.Label, m.Outlier, m.Differs
			return j
		})
	}
	return j
}

// An object has a member for each row of one of protocol's tables.
type object map[string]any

// orNull is for a figure that a pool may be unable to report.
func orNull[T any](known bool, value T) *T {
	if !known {
		return nil
	}
	return &value
}

func figuresToJSON(f *viewer.Figures) object {
	j := object{
		"known": f.Known, "arrived": orNull(f.Reports(protocol.FigureAccepted), f.Arrived),
		"failures": orNull(f.MeasuredAny(protocol.Failure), f.Failures), "lost": orNull(f.MeasuredAny(protocol.Loss), f.Lost),
		"wait": f.Wait, "run": f.Run, "runSucceeded": f.RunSucceeded, "runFailed": f.RunFailed, "runInterrupted": f.RunInterrupted,
	}
	for _, o := range protocol.AllOutcomes() {
		j[string(o.Key)] = orNull(f.Reports(o.Key), f.Of(o.Key))
	}
	return j
}

func pointToJSON(p viewer.Point) object {
	j := figuresToJSON(&p.Figures)
	count := func(f protocol.Figure, n int) *int { return orNull(p.Reports(f), n) }
	maps.Copy(j, object{
		"time": p.Time, "gap": p.Gap, "instances": p.Instances,
		"workers": count(protocol.FigureWorkers, p.Workers), "active": count(protocol.FigureActive, p.Active), "queued": count(protocol.FigureQueued, p.Queued),
		"core": count(viewer.FigureCore, p.Core), "max": count(viewer.FigureMax, p.Max), "capacity": count(viewer.FigureCapacity, p.Capacity),
		"limit": orNull(p.Limit > 0, p.Limit),
	})
	return j
}

type lookJSON struct {
	Instance string    `json:"instance"`
	Pool     string    `json:"pool"`
	Time     time.Time `json:"time"`
	protocol.Workers
}

func lookToJSON(l viewer.Look) lookJSON { return lookJSON{l.Label, l.Pool, l.Time, l.Workers} }

type diagnosisJSON struct {
	protocol.Diagnosis
	Pool      string          `json:"pool"`
	Instance  string          `json:"instance,omitempty"`
	App       string          `json:"app,omitempty"`
	Stale     bool            `json:"stale,omitempty"`
	Instances []diagnosisJSON `json:"instances,omitempty"`
	OtherApps []diagnosisJSON `json:"otherApps,omitempty"`
}

func diagnosisToJSON(p viewer.Pool) diagnosisJSON {
	j := diagnosisJSON{Diagnosis: p.Diagnosis, Pool: p.Name, App: p.Key.App, Stale: p.Stale}
	if len(p.Members) > 1 {
		j.Instances = each(p.Members, func(m viewer.Member) diagnosisJSON {
			return diagnosisJSON{Diagnosis: m.Diagnosis, Pool: p.Name, Instance: m.Label, Stale: m.Stale}
		})
	}
	return j
}

type eventJSON struct {
	Instance   string          `json:"instance"`
	Text       string          `json:"text"`
	Past       bool            `json:"past,omitempty"`
	Firing     bool            `json:"firing,omitempty"`
	MutedUntil time.Time       `json:"mutedUntil,omitzero"`
	Restart    bool            `json:"restart,omitempty"`
	Lost       *protocol.Patch `json:"lost,omitempty"`
	protocol.Event
}

func eventToJSON(e viewer.Event) eventJSON {
	j := eventJSON{Instance: e.Label, Text: e.String(), Past: e.Past, Firing: e.Firing, MutedUntil: e.MutedUntil, Restart: e.IsRestart(), Event: e.Event}
	if e.IsLost() {
		j.Lost = &e.Loss.Patch
	}
	return j
}

type reportJSON struct {
	Pool    string       `json:"pool"`
	OK      bool         `json:"ok"`
	DryRun  bool         `json:"dryRun,omitempty"`
	Results []resultJSON `json:"results"`
}

type resultJSON struct {
	Instance  string             `json:"instance"`
	OK        bool               `json:"ok"`
	Text      string             `json:"text"`
	Error     string             `json:"error,omitempty"`
	Code      protocol.Code      `json:"code,omitempty"`
	Settings  *protocol.Settings `json:"settings,omitempty"`
	Drops     int                `json:"drops,omitempty"`
	Cancelled *int               `json:"cancelled,omitempty"`
	Warning   string             `json:"warning,omitempty"`
	Stored    bool               `json:"stored,omitempty"`
	Fleeting  string             `json:"fleeting,omitempty"`
	Change    uint64             `json:"change,omitempty"`
	Until     time.Time          `json:"until,omitzero"`
}

func reportToJSON(r change.Report, dryRun bool) reportJSON {
	byName := r.Plan.Cancels()
	return reportJSON{r.Plan.Pool, r.Err() == nil, dryRun, each(r.Results, func(r change.Result) resultJSON {
		j := resultJSON{Instance: r.Label, OK: r.Err == nil, Text: r.String(), Error: errorText(r.Err), Settings: r.Reply.Settings, Drops: r.Reply.Drops}
		j.Code, j.Warning, j.Cancelled = r.Code(), r.Reply.Warning, orNull(byName && j.OK, r.Reply.Cancelled)
		j.Stored, j.Fleeting = r.Reply.Stored, r.Reply.Fleeting
		if e := r.Reply.Event; e != nil && e.Change != nil {
			j.Change, j.Until = e.ID, e.Change.Until
		}
		return j
	})}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
