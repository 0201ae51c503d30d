package source

// Queue returns the source of a buffered channel that holds work for the
// goroutines that receive from it. It reports how full the channel is.
func Queue[T any](name string, ch <-chan T, opts ...Option) Source {
	return channel(newReader(name, "queue", func() Figures {
		return Figures{QueueCapacity: new(cap(ch)), Queued: new(len(ch))}
	}, opts...), cap(ch))
}

// Semaphore returns the source of a buffered channel that limits concurrency:
// a goroutine sends before its work, and receives after it.
func Semaphore[T any](name string, ch <-chan T, opts ...Option) Source {
	return semaphore(name, cap(ch), func() int { return len(ch) }, opts)
}

// Tokens is [Semaphore] for a channel that starts full, of tokens or of
// resources: a goroutine receives before its work, and sends after it.
func Tokens[T any](name string, ch <-chan T, opts ...Option) Source {
	return semaphore(name, cap(ch), func() int { return cap(ch) - len(ch) }, opts)
}

func semaphore(name string, size int, inUse func() int, opts []Option) Source {
	return channel(newReader(name, "semaphore", func() Figures {
		return Figures{Max: &size, Workers: &size, Active: new(inUse())}
	}, opts...), size)
}

func channel(r *reader, size int) Source {
	r.require(size > 0, "the channel is nil or has no buffer, so its length says nothing")
	return r
}
