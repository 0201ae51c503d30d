package agent

import (
	"strconv"
	"sync"
	"time"
)

const (
	smallestBatch, largestBatch = 32 << 10, 2 << 20

	// batchTime is about the longest that history may hold up a live message.
	batchTime = 400 * time.Millisecond
)

// A pacer keeps the backlog from filling the buffers between agent and viewer,
// where live messages would queue behind it. After each batch it sends a ping,
// and waits for the pong. Batches are sized to the speed of the link.
type pacer struct {
	open chan struct{} // holds a value while more may be sent

	mu       sync.Mutex
	batch    int
	bytes    int       // of the current batch
	number   int       // of the batch that the latest ping follows
	began    time.Time // of the current batch
	awaiting bool
}

func newPacer() *pacer {
	p := &pacer{open: make(chan struct{}, 1), batch: smallestBatch, began: time.Now()}
	p.open <- struct{}{}
	return p
}

// sent reports whether these bytes ended a batch, so that a ping is due.
func (p *pacer) sent(bytes int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes += bytes; p.bytes < p.batch {
		p.open <- struct{}{}
		return false
	}
	p.number, p.awaiting = p.number+1, true
	return true
}

// payload is the same for a routine ping, since a viewer may answer only the
// latest of several.
func (p *pacer) payload() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return []byte(strconv.Itoa(p.number))
}

func (p *pacer) pong(payload string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.awaiting || payload != strconv.Itoa(p.number) {
		return
	}
	fitting := float64(p.bytes) * float64(batchTime) / float64(max(time.Since(p.began), time.Millisecond))
	p.batch = int(min(max(fitting, smallestBatch), float64(4*p.batch), largestBatch))
	p.bytes, p.began, p.awaiting = 0, time.Now(), false
	p.open <- struct{}{}
}
