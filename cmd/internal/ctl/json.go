package ctl

import (
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// The shapes that --json prints, beyond those of the wire. A list is never null.

type agentJSON struct {
	Instance string `json:"instance"`
	Addr     string `json:"addr"`
	Status   string `json:"status"`
	Error    string `json:"error,omitempty"`
	*protocol.Hello
	Verdict protocol.Verdict  `json:"verdict,omitempty"`
	Process *protocol.Process `json:"process,omitempty"`
	Pools   []string          `json:"pools"`
}

func agentToJSON(in viewer.Instance) agentJSON {
	a := agentJSON{Instance: in.Label, Addr: in.Addr, Status: in.Status.String(), Error: errorText(in.Err), Verdict: in.Verdict, Pools: []string{}}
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

type poolJSON struct {
	protocol.Pool
	// The wire leaves out counts of 0, but scripts compare these.
	Completed uint64 `json:"completed"`
	Succeeded uint64 `json:"succeeded"`
	Failed    uint64 `json:"failed"`
	Rejected  uint64 `json:"rejected"`
	Expired   uint64 `json:"expired"`
	Renewed   uint64 `json:"renewed"`

	Current viewer.Figures `json:"current"`
	Stale   bool           `json:"stale,omitempty"`

	Total     *viewer.Sizes  `json:"total,omitempty"`
	Instances []poolJSON     `json:"instances,omitempty"`
	Instance  string         `json:"instance,omitempty"`
	Odd       string         `json:"odd,omitempty"`
	Differs   protocol.Patch `json:"differs,omitzero"`
}

func poolToJSON(p viewer.Pool) poolJSON {
	figures := func(p protocol.Pool, current viewer.Figures, stale bool) poolJSON {
		return poolJSON{
			Pool: p, Current: current, Stale: stale, Completed: p.Completed(),
			Succeeded: p.Succeeded, Failed: p.Failed, Rejected: p.Rejected, Expired: p.Expired, Renewed: p.Renewed,
		}
	}
	j := figures(p.Pool, p.Current, p.Stale)
	if len(p.Members) > 1 {
		j.Total = &p.Total
		j.Instances = each(p.Members, func(m viewer.Member) poolJSON {
			j := figures(m.Pool, m.Current, m.Stale)
			j.Instance, j.Odd, j.Differs = m.Label, m.Odd, m.Differs
			return j
		})
	}
	return j
}

type diagnosisJSON struct {
	protocol.Diagnosis
	Pool      string          `json:"pool"`
	Instance  string          `json:"instance,omitempty"`
	Instances []diagnosisJSON `json:"instances,omitempty"`
}

func diagnosisToJSON(p viewer.Pool) diagnosisJSON {
	j := diagnosisJSON{Diagnosis: p.Diagnosis, Pool: p.Name}
	if len(p.Members) > 1 {
		j.Instances = each(p.Members, func(m viewer.Member) diagnosisJSON {
			return diagnosisJSON{Diagnosis: m.Diagnosis, Pool: p.Name, Instance: m.Label}
		})
	}
	return j
}

type eventJSON struct {
	Instance string `json:"instance"`
	Text     string `json:"text"`
	protocol.Event
}

func eventToJSON(e viewer.Event) eventJSON { return eventJSON{e.Label, e.String(), e.Event} }

type reportJSON struct {
	Pool    string       `json:"pool"`
	OK      bool         `json:"ok"`
	DryRun  bool         `json:"dryRun,omitempty"`
	Results []resultJSON `json:"results"`
}

type resultJSON struct {
	Instance string             `json:"instance"`
	OK       bool               `json:"ok"`
	Text     string             `json:"text"`
	Error    string             `json:"error,omitempty"`
	Code     protocol.Code      `json:"code,omitempty"`
	Settings *protocol.Settings `json:"settings,omitempty"`
	Drops    int                `json:"drops,omitempty"`
	Change   uint64             `json:"change,omitempty"`
	Until    time.Time          `json:"until,omitzero"`
}

func reportToJSON(r viewer.Report, describe func(viewer.Result) string) reportJSON {
	return reportJSON{r.Command.Pool, r.Err() == nil, r.Command.Preview, each(r.Results, func(r viewer.Result) resultJSON {
		j := resultJSON{Instance: r.Label, OK: r.Err == nil, Text: describe(r), Error: errorText(r.Err), Settings: r.Reply.Settings, Drops: r.Reply.Drops}
		if r.Reply.Refusal != nil {
			j.Code = r.Reply.Refusal.Code
		}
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
