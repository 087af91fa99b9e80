package collectors

import (
	"context"
	"reflect"
	"strings"
)

// quota is a request rate that AWS grants per account and region.
type quota struct{ perSecond float64 }

// service is what the operations of one SDK client have in common.
type service[Client any] struct {
	prefix    string // of its IAM actions
	quota     *quota
	nextToken string // the member of a reply that leads to the next page
	client    func(*clients) *Client
}

// operation is one read of the AWS API.
type operation struct {
	action    string
	quota     *quota
	nextToken string
	items     string // the member that holds the elements, if this is a listing
	sparse    bool   // AWS may send no body when it has nothing to say
	send      func(context.Context, *clients, request) error
}

// request holds the arguments from which an operation builds the SDK's input.
type request struct {
	name      *string
	qualifier *string // nil if there is none
	names     []string
	token     *string
}

// declare binds an SDK method to its input. The IAM action comes from the
// method's own input type, so the two cannot disagree.
func declare[Client, In, Out, Option any](
	s service[Client],
	method func(*Client, context.Context, *In, ...Option) (*Out, error),
	input func(request) *In,
) *operation {
	return &operation{
		action:    s.prefix + ":" + strings.TrimSuffix(reflect.TypeFor[In]().Name(), "Input"),
		quota:     s.quota,
		nextToken: s.nextToken,
		send: func(ctx context.Context, c *clients, r request) error {
			_, err := method(s.client(c), ctx, input(r))
			return err
		},
	}
}

// noInput builds the input of an operation that takes no argument.
func noInput[In any](request) *In { return new(In) }

func (op *operation) listing(items string) *operation {
	op.items = items
	return op
}

func (op *operation) chargedTo(q *quota) *operation {
	op.quota = q
	return op
}

func (op *operation) maySayNothing() *operation {
	op.sparse = true
	return op
}
