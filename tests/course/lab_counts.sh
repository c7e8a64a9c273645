#!/bin/bash
# Checks the counts that the labs print after the handouts' edits. run_handouts.sh must run first.
status=0
while read -r page label counts; do
  tr -s ' ' <"runs/handouts/$page.txt" | grep -qE "^ ${label//_/ } [0-9.,]+ µs [0-9.,]+ $counts\$" && continue
  echo "FAILED in $page: no row ${label//_/ } has the counts $counts"
  status=1
done <<'ROWS'
5-question stride_1 262,144 1,048,576 100
5-question stride_8 262,144 8,388,608 12.5
6-bandwidth 2_x_128 393,216 6,291,456 25.0
8-divergence loops_of_512 [0-9,]+ 32.0 131,072
8-divergence loops_of_512 [0-9,]+ 16.[0-9] [0-9,]+
13-tiles transpose 131,072 4.0 4.0 16.5
13-tiles transpose 131,072 4.0 4.0 1.0
13-tiles product 49,152 4.0 4.0 1.0
14-atomics even_rows 256,000 256 1,048,576 17
14-atomics 4_hot_rows 256,000 256 1,048,576 512
ROWS
exit $status
