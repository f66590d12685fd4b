# Vast.ai runs this when the container starts. Only here are the instance's own id and key sure to be set.
# Its arguments: the API, and a Unix time and a number of seconds by which the first heartbeat must come.
mkdir -p ~/voicemill && cd ~/voicemill || exit
cat > watchdog.sh <<'END'
# Destroys this instance when the time in the file `lease` has passed. Each heartbeat moves that time.
url=$1 deadline=$2 first=$(($(date +%s) + $3))
[ -s lease ] || echo $((first < deadline ? first : deadline)) > lease
expired() { [ "$(date +%s)" -ge "$(cat lease)" ]; }
until curl -sS -m 20 -o /dev/null "$url" || expired; do sleep 1; done
# Holding this lock is what shows that the watchdog is armed: alive, with a key, and in reach of the API.
[ "$CONTAINER_ID" ] && [ "$CONTAINER_API_KEY" ] && exec 9> armed && flock 9 || exit
until expired; do sleep 1; done
while :; do
    echo "Authorization: Bearer $CONTAINER_API_KEY" |
        curl -sS -m 20 -X DELETE -H @- -H 'Content-Type: application/json' -d '{}' \
            "$url/api/v0/instances/$CONTAINER_ID/"
    sleep 5
done
END
setsid bash watchdog.sh "$@" < /dev/null > watchdog.log 2>&1 &
