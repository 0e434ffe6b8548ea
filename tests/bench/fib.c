/* Calls, and nothing else. uftrace does not survive the longjmp in cases/calls.c. usage: fib N */
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline)) long fib(long n) /* NOLINT(misc-no-recursion) */
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

int main(int count, char **arguments)
{
	printf("%ld\n", fib(count > 1 ? strtol(arguments[1], NULL, 10) : 0));
}
