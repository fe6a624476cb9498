/* SPDX-License-Identifier: MIT */
/* hwtally/ioctl.h asks for this header, but only HWTALLY_RUN needs anything from it. */
