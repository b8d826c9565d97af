#ifndef LIB_ASCII_H
#define LIB_ASCII_H

/* Character classes as git's formats define them, whatever the locale. */

#include <stdbool.h>

static inline bool ascii_is_upper(int c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_lower(int c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool ascii_is_alpha(int c)
{
	return ascii_is_upper(c) || ascii_is_lower(c);
}

static inline bool ascii_is_digit(int c)
{
	return c >= '0' && c <= '9';
}

static inline bool ascii_is_space(int c)
{
	return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static inline int ascii_to_lower(int c)
{
	return ascii_is_upper(c) ? c + ('a' - 'A') : c;
}

static inline int ascii_to_upper(int c)
{
	return ascii_is_lower(c) ? c - ('a' - 'A') : c;
}

#endif
