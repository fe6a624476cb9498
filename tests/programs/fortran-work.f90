! SPDX-License-Identifier: MIT
! usage: fortran-work pages EVENT | misuse
program work
  use, intrinsic :: iso_c_binding
  use hwtally
  implicit none

  interface
    integer(c_int) function getpagesize() bind(c)
      import
    end function
    integer(c_int) function fork() bind(c)
      import
    end function
    integer(c_int) function prctl(option, a, b, c, d) bind(c)
      import
      integer(c_int), value :: option
      integer(c_long), value :: a, b, c, d
    end function
    subroutine wait_for_child(status) bind(c, name="wait")
      import
      type(c_ptr), value :: status
    end subroutine
  end interface

  integer(c_int), parameter :: PR_SET_THP_DISABLE = 41
  character(80) :: job, event

  call get_command_argument(1, job)
  call get_command_argument(2, event)
  if (job == "pages") then
    call touch_twice()
  else
    call misuse()
  end if

contains

  ! The pages' first lines share a few sets of the cache, so each misses again in the second lap.
  subroutine touch_twice()
    character(20), parameter :: laps(2) = [character(20) :: "first", "second"]
    integer(c_int8_t), allocatable, volatile :: memory(:, :)
    type(hwt_count), allocatable :: counts(:)
    type(hwt_counters) :: counters
    integer :: lap

    if (prctl(PR_SET_THP_DISABLE, 1_c_long, 0_c_long, 0_c_long, 0_c_long) /= 0) error stop 2
    allocate (memory(getpagesize(), 0:5000))
    call hwt_open(counters, event, allow_missing=.true.)
    do lap = 1, 2
      call hwt_start(counters)
      call hwt_begin(laps(lap))
      memory(1, 1:) = 1
      call hwt_end(trim(laps(lap)))
      call hwt_read(counters, counts)
      print "(a, 2(1x, i0), 1x, a)", counts(1)%event, counts(1)%value, counts(1)%status, counts(1)%cause
    end do
    call hwt_close(counters)
  end subroutine

  subroutine misuse()
    type(hwt_count), allocatable :: counts(:)
    type(hwt_counters) :: counters, copy, pair(2), copies(2)
    character(200) :: message
    integer :: stat

    call hwt_open(counters, "no-such-event", stat=stat, errmsg=message)
    print "(a, l1, 1x, a)", "unknown ", stat > 0, trim(message)
    call hwt_open(counters, "page-faults" // c_null_char // ",x", stat=stat, errmsg=message)
    print "(a, l1, 1x, a)", "nul ", stat > 0, trim(message)
    call hwt_begin("a" // c_null_char // "b")
    call hwt_end("a" // c_null_char // "b")
    call hwt_begin(repeat("x", 600))
    call hwt_end(repeat("x", 600))
    call hwt_open(counters, "page-faults:u")
    flush (6)
    if (fork() == 0) then
      call hwt_read(counters, counts, stat)
      print "(a, l1)", "child ", stat > 0
      stop
    end if
    call wait_for_child(c_null_ptr)
    call hwt_open(pair(1), "page-faults:u")
    copies = pair
    call hwt_close(pair)
    call hwt_read(copies(1), counts, stat, message)
    print "(a, l1, 1x, a)", "copies ", stat > 0, trim(message)
    copy = counters
    call hwt_close(counters)
    call hwt_close(counters)
    call hwt_read(copy, counts, stat, message)
    print "(a, l1, 1x, i0, 1x, a)", "copy ", stat > 0, size(counts), trim(message)
    call hwt_read(counters, counts)
  end subroutine
end program
