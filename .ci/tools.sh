# shellcheck shell=bash
# What the checks need beside Python's packages. Each thing is installed only if it is missing.

tools=$PWD/.ci/.tools
export PATH=$PATH:$tools/bin

has() { command -v "$1" >/dev/null; }
has_compose() { has docker-compose || docker compose version &>/dev/null; }
has_browser() { has chromium || has chromium-browser || has google-chrome; }

apt_install() {
  [ $# -gt 0 ] || return 0
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  echo "Installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

install_basics() {
  local missing=()
  has make || missing+=(make)
  has git || missing+=(git ca-certificates)
  "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  apt_install "${missing[@]}"
}

install_for_tests() {
  local missing=()
  has npm || missing+=(npm)
  # Only its programs are used: the tests start a cluster of their own.
  has initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
  has_browser || grep -qi ubuntu /etc/os-release || missing+=(chromium fonts-dejavu-core)
  if ! has micromamba; then
    has actionlint || has curl || missing+=(curl ca-certificates)
    has_compose || missing+=(docker-compose)
  fi
  apt_install "${missing[@]}"

  # GitHub's published descriptions of its API and webhooks.
  npm install --no-package-lock --no-audit --no-fund --ignore-scripts --prefix tests/conformance

  if has micromamba && ! { has actionlint && has_compose; }; then
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge actionlint docker-compose
  fi
  has actionlint || download_actionlint
}

# Ubuntu's Chromium is a snap, which works neither in a container nor on files in /tmp.
install_chrome_if_no_browser() {
  has_browser || .venv/bin/playwright install chrome
}

download_actionlint() {
  local version=1.7.7 architecture digest
  architecture=$(dpkg --print-architecture)
  case $architecture in
    amd64) digest=023070a287cd8cccd71515fedc843f1985bf96c436b7effaecce67290e7e0757 ;;
    arm64) digest=401942f9c24ed71e4fe71b76c7d638f66d8633575c4016efd2977ce7c28317d0 ;;
    *) echo "Put actionlint on the PATH: no release is pinned for $architecture." >&2 && return 1 ;;
  esac
  mkdir -p "$tools/bin"
  curl --fail --silent --show-error --location --output "$tools/actionlint.tar.gz" \
    "https://github.com/rhysd/actionlint/releases/download/v$version/actionlint_${version}_linux_$architecture.tar.gz"
  sha256sum --check --quiet <<<"$digest  $tools/actionlint.tar.gz"
  tar --extract --gzip --file "$tools/actionlint.tar.gz" --directory "$tools/bin" actionlint
}

# This needs no Docker engine.
check_compose() {
  local compose=(docker compose) folder
  "${compose[@]}" version &>/dev/null || compose=(docker-compose)
  folder=$(mktemp -d)
  cp compose.yaml Dockerfile "$folder"
  printf '%s=1\n' POSTGRES_PASSWORD USHER_APP_ID USHER_PRIVATE_KEY >"$folder/.env"
  (cd "$folder" && "${compose[@]}" --project-name usher config --quiet)
  rm -r "$folder"
}
