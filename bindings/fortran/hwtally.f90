! SPDX-License-Identifier: MIT
!
! hwtally for Fortran 2008: regions and counters, with ordinary strings.
!
! A call that can fail has the optional arguments stat and errmsg, as allocate has. Without stat,
! a failure prints its cause and its fix, and stops the program.
module hwtally
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  implicit none
  private

  public :: hwt_begin, hwt_end, hwt_open, hwt_start, hwt_read, hwt_close

  ! How a count was obtained, from best to worst, as in enum hwt_status.
  integer, parameter, public :: HWT_COUNTED = 0, HWT_SCALED = 1, HWT_ESTIMATED = 2, &
                                HWT_SUSPECT = 3, HWT_MISSING = 4

  ! A missing count has the value -1, and its cause says why.
  type, public :: hwt_count
    character(:), allocatable :: event, cause
    integer(int64) :: value = -1
    integer :: status = HWT_MISSING
  end type

  ! An assignment cannot copy counters: it leaves its target closed.
  type, public :: hwt_counters
    private
    type(c_ptr) :: set = c_null_ptr, start = c_null_ptr, now = c_null_ptr
    integer(c_int) :: owner = 0
  contains
    procedure, private :: refuse_copy
    generic :: assignment(=) => refuse_copy
  end type

  integer, parameter :: EINVAL = 22, NAME_MAX = 511
  integer(c_int64_t), parameter :: FLAG_INHERIT = 1, FLAG_ALLOW_MISSING = 4

  ! The first members of struct hwt_options. The library gives the rest their defaults.
  type, bind(c) :: c_options
    integer(c_size_t) :: size
    integer(c_int64_t) :: flags = 0
    type(c_ptr) :: backend = c_null_ptr, cpus = c_null_ptr, cgroup = c_null_ptr
    type(c_ptr) :: catalog = c_null_ptr
    integer(c_int64_t) :: pid = 0
    type(c_ptr) :: command = c_null_ptr, pin = c_null_ptr, machine = c_null_ptr
  end type

  type, bind(c) :: c_value
    integer(c_int64_t) :: value, raw, enabled_ns, running_ns
    type(c_ptr) :: cause
    integer(c_int) :: status
    integer(c_int32_t) :: reserved(3)
  end type

  interface
    subroutine c_begin(name) bind(c, name="hwt_region_begin")
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    subroutine c_end(name) bind(c, name="hwt_region_end")
      import
      character(kind=c_char), intent(in) :: name(*)
    end subroutine
    integer(c_int) function c_open(set, events, options) bind(c, name="hwt_open")
      import
      type(c_ptr), intent(out) :: set
      character(kind=c_char), intent(in) :: events(*)
      type(c_options), intent(in) :: options
    end function
    subroutine c_close(set) bind(c, name="hwt_close")
      import
      type(c_ptr), value :: set
    end subroutine
    integer(c_int) function c_sample(set, sample) bind(c, name="hwt_sample")
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(inout) :: sample
    end function
    subroutine c_sample_free(sample) bind(c, name="hwt_sample_free")
      import
      type(c_ptr), value :: sample
    end subroutine
    integer(c_int) function c_delta(set, before, after, values) bind(c, name="hwt_delta")
      import
      type(c_ptr), value :: set, before, after
      type(c_value), intent(out) :: values(*)
    end function
    integer(c_size_t) function c_event_count(set) bind(c, name="hwt_event_count")
      import
      type(c_ptr), value :: set
    end function
    type(c_ptr) function c_event_name(set, index) bind(c, name="hwt_event_name")
      import
      type(c_ptr), value :: set
      integer(c_size_t), value :: index
    end function
    type(c_ptr) function c_last_error() bind(c, name="hwt_last_error")
      import
    end function
    integer(c_int) function c_getpid() bind(c, name="getpid")
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! This is no function, because gfortran shares the length of such a result among threads.
  subroutine copy_text(pointer, text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)

    text = ""
    if (.not. c_associated(pointer)) return
    call c_f_pointer(pointer, letters, [c_length(pointer)])
    text = transfer(letters, repeat(" ", size(letters)))
  end subroutine

  ! Blanks at the end are padding. A name with a NUL inside becomes empty, and one that is too long
  ! stays so, which makes the library report them. Nothing is allocated, as that would be counted.
  pure subroutine terminate(name, text)
    character(*), intent(in) :: name
    character(kind=c_char), intent(out) :: text(NAME_MAX + 2)
    integer :: i, length

    length = min(len_trim(name), NAME_MAX + 1)
    text(length + 1) = c_null_char
    do i = 1, length
      text(i) = name(i:i)
      if (name(i:i) == c_null_char .and. i < length) text(1) = c_null_char
    end do
  end subroutine

  recursive subroutine hwt_begin(name)
    character(*), intent(in) :: name
    character(kind=c_char) :: text(NAME_MAX + 2)

    call terminate(name, text)
    call c_begin(text)
  end subroutine

  recursive subroutine hwt_end(name)
    character(*), intent(in) :: name
    character(kind=c_char) :: text(NAME_MAX + 2)

    call terminate(name, text)
    call c_end(text)
  end subroutine

  ! Passes on the outcome of a call. Without a message, a failure is the library's last error.
  subroutine finish(outcome, stat, errmsg, message)
    integer(c_int), intent(in) :: outcome
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(*), intent(in), optional :: message
    character(:), allocatable :: text

    if (present(stat)) stat = max(-outcome, 0)
    if (outcome >= 0) return
    call copy_text(c_last_error(), text)
    if (present(message)) text = "bad-input: " // message
    if (present(errmsg)) errmsg = text
    if (present(stat)) return
    write (error_unit, "(2a)") "hwtally: ", text
    error stop 1
  end subroutine

  logical function is_open(counters, stat, errmsg)
    type(hwt_counters), intent(in) :: counters
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    ! A forked child would read its parent's counts.
    is_open = counters%owner == c_getpid()
    is_open = is_open .and. c_associated(counters%set)
    if (.not. is_open) call finish(-EINVAL, stat, errmsg, "these counters are not open in this process")
  end function

  ! Starts to count this thread. With inherit, the threads and processes that it starts count too.
  subroutine hwt_open(counters, events, allow_missing, inherit, stat, errmsg)
    type(hwt_counters), intent(inout) :: counters
    character(*), intent(in) :: events
    logical, intent(in), optional :: allow_missing, inherit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_options) :: options

    call hwt_close(counters)
    counters%owner = c_getpid()
    options%size = c_sizeof(options)
    if (present(allow_missing)) options%flags = merge(FLAG_ALLOW_MISSING, 0_c_int64_t, allow_missing)
    if (present(inherit)) options%flags = options%flags + merge(FLAG_INHERIT, 0_c_int64_t, inherit)
    if (index(events, c_null_char) > 0) then
      call finish(-EINVAL, stat, errmsg, "a name must not hold a NUL character")
    else
      call finish(c_open(counters%set, trim(events) // c_null_char, options), stat, errmsg)
    end if
  end subroutine

  ! Makes hwt_read count from now on.
  subroutine hwt_start(counters, stat, errmsg)
    type(hwt_counters), intent(inout) :: counters
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (is_open(counters, stat, errmsg)) call finish(c_sample(counters%set, counters%start), stat, errmsg)
  end subroutine

  ! Gives each event's count since hwt_start, or else since hwt_open. A failure gives none.
  subroutine hwt_read(counters, counts, stat, errmsg)
    type(hwt_counters), intent(inout) :: counters
    type(hwt_count), allocatable, intent(out) :: counts(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_value), allocatable :: values(:)
    integer(c_size_t) :: i
    integer(c_int) :: outcome

    if (.not. is_open(counters, stat, errmsg)) then
      allocate (counts(0))
      return
    end if
    outcome = c_sample(counters%set, counters%now)
    allocate (values(c_event_count(counters%set)))
    if (outcome >= 0) outcome = c_delta(counters%set, counters%start, counters%now, values)
    allocate (counts(merge(size(values), 0, outcome >= 0)))
    do i = 1, size(counts)
      call copy_text(c_event_name(counters%set, i - 1), counts(i)%event)
      call copy_text(values(i)%cause, counts(i)%cause)
      counts(i)%status = values(i)%status
      if (values(i)%status /= HWT_MISSING) counts(i)%value = values(i)%value
    end do
    call finish(outcome, stat, errmsg)
  end subroutine

  ! Counters that are not open are left alone.
  impure elemental subroutine hwt_close(counters)
    class(hwt_counters), intent(inout) :: counters

    call c_sample_free(counters%start)
    call c_sample_free(counters%now)
    call c_close(counters%set)
    counters%set = c_null_ptr
    counters%start = c_null_ptr
    counters%now = c_null_ptr
  end subroutine

  ! A copy would be left pointing at freed counters when the original is closed.
  impure elemental subroutine refuse_copy(to, from)
    class(hwt_counters), intent(inout) :: to
    type(hwt_counters), intent(in) :: from

    if (.not. c_associated(to%set, from%set)) call hwt_close(to)
  end subroutine
end module
