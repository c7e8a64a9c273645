! Reads a real Harwell-Boeing file as the format intends: three READ statements, with the formats that
! its header gives.
!
! usage: fortran_read FILE
program fortran_read
  implicit none
  character(len=4096) :: path
  character(len=20) :: start_format, row_format, value_format
  integer :: file, columns, nonzeros
  integer, allocatable :: starts(:), rows(:)
  double precision, allocatable :: values(:)

  call get_command_argument(1, path)
  open (newunit=file, file=path, status='old', action='read')
  read (file, '(//28X,2I14/2A16,A20)') columns, nonzeros, start_format, row_format, value_format
  allocate (starts(columns + 1), rows(nonzeros), values(nonzeros))
  read (file, start_format) starts
  read (file, row_format) rows
  read (file, value_format) values
  if (starts(columns + 1) /= nonzeros + 1) error stop 'the column pointers do not fit the header'
end program fortran_read
