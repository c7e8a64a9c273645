#!/bin/sh
# Prints how many compilers to run at once: one for each core, if it has 600 MB. A container's or a
# job's limits count, as in src/common/resources.cpp.
#
# usage: jobs.sh [ROOT]    ROOT holds proc/ and sys/
root=${1-}
jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# at_most AMOUNT SHARE: no more jobs than have a SHARE of AMOUNT each. "max" and -1 are no limit.
at_most() {
  case $1 in '' | *[!0-9]*) return ;; esac
  [ $(($1 / $2)) -ge "$jobs" ] || jobs=$(($1 / $2))
}
at_most_cores() {
  case $1 in '' | *[!0-9]*) return ;; esac
  at_most $(($1 + $2 - 1)) "$2"
}
# Sets $first and $second to a file's words.
words_of() { [ -r "$1" ] && read -r first second _ <"$1"; }

at_most 16 1
words_of "$root/proc/meminfo" && at_most "$second" $((600 << 10))
[ ! -r "$root/proc/self/cgroup" ] || while IFS=: read -r _ controllers group; do
  while :; do
    folder=$root/sys/fs/cgroup/$controllers$group
    words_of "$folder/cpu.max" && at_most_cores "$first" "$second"
    words_of "$folder/cpu.cfs_quota_us" && at_most_cores "$first" "$(cat "$folder/cpu.cfs_period_us")"
    for file in memory.max memory.limit_in_bytes; do
      words_of "$folder/$file" && at_most "$first" $((600 << 20))
    done
    case $group in */*) group=${group%/*} ;; *) break ;; esac
  done
done <"$root/proc/self/cgroup"
echo $((jobs > 0 ? jobs : 1))
