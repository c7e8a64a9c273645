# For the scripts that fetch NVIDIA's packages for pip. Those are zip files, so this needs no pip.
# PIP_INDEX_URL names a mirror, as it does for pip. The script defines give_up, and a folder $work.
index=${PIP_INDEX_URL:-https://pypi.org/simple}

# download URL FILE [quiet]
download() {
  if command -v curl >/dev/null; then
    curl -fL --retry 2 --progress-bar ${3:+-sS} -o "$2" "$1"
  else
    wget --tries=3 -q "$([ $# = 3 ] && echo -q || echo --show-progress)" -O "$2" "$1"
  fi || give_up "curl or wget could not download $1"
}

unpack() {
  if command -v unzip >/dev/null; then unzip -qo "$1" ${3:+"$3"} -d "$2"; else python3 -m zipfile -e "$1" "$2"; fi ||
    give_up "unzip or python3 could not unpack ${1##*/}"
}

# fetch_wheel NAME VERSION [PATTERN] unpacks it, or at least the files that match, into $work/packages.
fetch_wheel() {
  download "${index%/}/$1/" "$work/links" quiet
  link=$(grep -o "href=\"[^\"]*-$2-py3-none-manylinux[^\"]*_$(uname -m)\.whl#sha256=[0-9a-f]*" "$work/links" | head -n 1)
  link=${link#href=\"}
  case $link in
    '') give_up "there is no $1 $2 for $(uname -m)" ;;
    /*) link=$(echo "$index" | cut -d / -f 1-3)$link ;;
    *://*) ;;
    *) link=${index%/}/$1/$link ;;
  esac
  download "${link%#*}" "$work/$1.zip"
  [ "$(sha256sum <"$work/$1.zip")" = "${link##*=}  -" ] || give_up "the download of $1 is damaged"
  unpack "$work/$1.zip" "$work/packages" "${3:-}"
  rm "$work/$1.zip"
}
