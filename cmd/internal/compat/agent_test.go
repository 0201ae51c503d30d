package compat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/lifeguard-pools/lifeguard/agent"
	"github.com/lifeguard-pools/lifeguard/pool"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// shop starts today's agent on the pool that the exchanges were made with: both
// of its workers are held, and 38 tasks wait.
func shop(t *testing.T) *agent.Agent {
	config := pool.Fixed(2, 100)
	config.OnError = func(error) {}
	orders, err := pool.New("orders", config)
	check(t, err)
	t.Cleanup(func() {
		orders.ShutdownNow()
		<-orders.Done()
	})
	for range 20 {
		check(t, orders.Do(t.Context(), func(context.Context) error { return nil }, pool.Named("pack")))
	}
	started := make(chan struct{}, 40)
	for range cap(started) {
		check(t, orders.Execute(context.Background(), func(ctx context.Context) error {
			started <- struct{}{}
			<-ctx.Done()
			return ctx.Err()
		}, pool.Named("ship")))
	}
	<-started
	<-started
	a, err := agent.Start(agent.Config{Token: token, ViewToken: viewToken, NoDiscovery: true, Logger: slog.New(slog.DiscardHandler)}, orders)
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

// send connects as the released lifeguardctl did, sends one command once it is
// synced, and returns all that came, up to the reply.
func send(t *testing.T, a *agent.Agent, token string, command []byte) (messages [][]byte) {
	ws, response, err := websocket.DefaultDialer.Dial("ws://"+a.Addr()+"/ws?history=0s", http.Header{"Authorization": {"Bearer " + token}})
	check(t, err)
	defer func() { check(t, errors.Join(response.Body.Close(), ws.Close())) }()
	check(t, ws.SetReadDeadline(time.Now().Add(time.Minute)))
	for {
		_, text, err := ws.ReadMessage()
		check(t, err)
		messages = append(messages, text)
		switch m := parse[protocol.Message](t, text); {
		case m.Version != 1:
			t.Fatalf("the released viewer stops at version %d", m.Version)
		case m.Synced:
			check(t, ws.WriteMessage(websocket.TextMessage, command))
		case m.Reply != nil:
			return messages
		}
	}
}

// gist is what a released viewer acts on in a reply.
func gist(r protocol.Reply) string {
	text := fmt.Sprintf("id %d, drops %t, workers %t", r.ID, r.Drops > 0, r.Workers != nil)
	if r.Refusal != nil {
		return text + ", refused as " + string(r.Refusal.Code)
	}
	if r.Settings != nil {
		text += ", " + releasedSettings(*r.Settings)
	}
	if r.Event != nil {
		c := r.Event.Change
		text += fmt.Sprintf(", logged in %s as %s, %s, ends %t, was %s", r.Event.Pool, c.Op, c.Status, !c.Until.IsZero(), releasedSettings(c.Old))
	}
	return text
}

func releasedSettings(s protocol.Settings) string {
	return fmt.Sprint([]any{s.CoreWorkers, s.MaxWorkers, s.QueueCapacity, s.KeepAlive, s.CoreTimeout, s.Growth, s.Rejection, s.MaxQueueWait, s.RenewalDelay})
}

func TestTheReleasedLifeguardctlWorksTodaysAgent(t *testing.T) {
	a := shop(t)
	time.Sleep(2 * time.Millisecond) // at least: a command counts on the queued tasks being over 1 ms old

	// IDs are the agent's to choose, so those in the commands are replaced with today's.
	ids := map[string]uint64{}
	var last [][]byte
	for _, x := range exchanges(t) {
		command, with := x.commandText, token
		for field, id := range map[string]uint64{"task": x.command.Task, "change": x.command.Change} {
			if today, ok := ids[fmt.Sprint(field, id)]; ok {
				command = bytes.Replace(command, fmt.Appendf(nil, `%q:%d`, field, id), fmt.Appendf(nil, `%q:%d`, field, today), 1)
			}
		}
		if r := x.reply.Refusal; r != nil && r.Code == protocol.CodeViewOnly {
			with = viewToken
		}
		last = send(t, a, with, command)
		reply := *parse[protocol.Message](t, last[len(last)-1]).Reply
		if got, want := gist(reply), gist(x.reply); got != want {
			t.Fatalf("%s\n got %s (%v)\nwant %s", command, got, reply.Refusal, want)
		}
		if reply.Event != nil {
			ids[fmt.Sprint("change", x.reply.Event.ID)] = reply.Event.ID
		}
		if reply.Workers != nil {
			ids[fmt.Sprint("task", x.reply.Workers.Workers[0].TaskID)] = reply.Workers.Workers[0].TaskID
		}
	}

	// The released viewer needs a hello and then a frame, with what it always had.
	opening := lines(t, "opening.jsonl")
	hello, frame := values(t, "message", last[0]), values(t, "message", last[1])
	for path := range values(t, "message", opening[0]) {
		if hello[path] == nil {
			t.Errorf("the first message lacks %s", path)
		}
	}
	for _, name := range []string{"name", "state", "workers", "active", "queued", "accepted", "succeeded", "limits.maxWorkers", "wait.first", "tasks[].name", "diagnosis.verdict"} {
		if frame["message.frame.pools[]."+name] == nil {
			t.Errorf("the second message lacks a pool's %s", name)
		}
	}
}
