// Package poolgrpc runs a gRPC server's calls on a pool, so that their number is
// bounded and can be watched and changed.
//
// Each call is a task of [pool.Pool.Do], named after its full method and tied to
// the call's context. The handler gets the task's context, and its panic reaches
// outer interceptors with its own value.
//
// A call that the pool refuses or drops gets RESOURCE_EXHAUSTED, or UNAVAILABLE
// if the pool is shut down. A client's own mistake, such as INVALID_ARGUMENT or
// NOT_FOUND, reaches the client unchanged and counts as a success.
package poolgrpc
