// Applications inherit these versions, so each is the oldest that is sound.
module github.com/lifeguard-pools/lifeguard/poolgrpc

go 1.26.0

require (
	github.com/lifeguard-pools/lifeguard v0.0.0-00010101000000-000000000000
	go.uber.org/goleak v1.3.0
	google.golang.org/grpc v1.83.2
	google.golang.org/protobuf v1.36.11
)

require (
	golang.org/x/net v0.58.0 // indirect
	golang.org/x/sys v0.47.0 // indirect
	golang.org/x/text v0.41.0 // indirect
	google.golang.org/genproto/googleapis/rpc v0.0.0-20260526163538-3dc84a4a5aaa // indirect
)

replace github.com/lifeguard-pools/lifeguard => ../
