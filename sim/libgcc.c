// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The 64-bit arithmetic that compiled 32-bit code calls for. The compiler's own library has it, but
 * its 32-bit build is a separate package with many dependencies.
 */
#include <stddef.h>
#include <stdint.h>

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder);
uint64_t __udivdi3(uint64_t dividend, uint64_t divisor);
uint64_t __umoddi3(uint64_t dividend, uint64_t divisor);
int64_t __divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder);
int64_t __divdi3(int64_t dividend, int64_t divisor);
int64_t __moddi3(int64_t dividend, int64_t divisor);
int __popcountdi2(uint64_t value);
int __ctzdi2(uint64_t value);

int __popcountdi2(uint64_t value)
{
	int count = 0;

	for (; value; value >>= 1)
		count += value & 1;
	return count;
}

int __ctzdi2(uint64_t value)
{
	return (uint32_t)value ? __builtin_ctz(value) : 32 + __builtin_ctz(value >> 32);
}

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder)
{
	uint64_t quotient = 0;

	for (int bit = dividend < divisor ? -1 :
					    __builtin_clzll(divisor) - __builtin_clzll(dividend);
	     bit >= 0; bit--) {
		if (dividend >= divisor << bit) {
			dividend -= divisor << bit;
			quotient |= 1ULL << bit;
		}
	}
	if (remainder)
		*remainder = dividend;
	return quotient;
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor)
{
	return __udivmoddi4(dividend, divisor, NULL);
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor)
{
	uint64_t remainder;

	__udivmoddi4(dividend, divisor, &remainder);
	return remainder;
}

static uint64_t negate_if(uint64_t value, int condition)
{
	return condition ? -value : value;
}

int64_t __divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder)
{
	uint64_t rest, quotient = __udivmoddi4(negate_if(dividend, dividend < 0),
					       negate_if(divisor, divisor < 0), &rest);

	if (remainder)
		*remainder = (int64_t)negate_if(rest, dividend < 0);
	return (int64_t)negate_if(quotient, (dividend < 0) != (divisor < 0));
}

int64_t __divdi3(int64_t dividend, int64_t divisor)
{
	return __divmoddi4(dividend, divisor, NULL);
}

int64_t __moddi3(int64_t dividend, int64_t divisor)
{
	int64_t remainder;

	__divmoddi4(dividend, divisor, &remainder);
	return remainder;
}
