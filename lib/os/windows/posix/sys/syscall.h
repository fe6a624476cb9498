/* SPDX-License-Identifier: MIT */
/* Windows has no system calls for a program to make itself. */
