class Counter
	fun fib(n: Int): Int
	do
		if n < 2 then return n
		return fib(n - 1) + fib(n - 2)
	end

	fun risky(n: Int)
	do
		if n == -1 then risky(n + 1)
		abort
	end
end

var counter = new Counter
var caught = 0
var result = counter.fib(15)
for i in [1..100] do
	do
		counter.risky(i)
	catch
		caught += 1
	end
end
print "{result} {caught}"
