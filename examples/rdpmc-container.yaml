# A pod for rdpmc-container.c, which also lists what the node needs.
# Pod Security's baseline level does not allow PERFMON; there, use a Localhost seccomp profile that
# allows perf_event_open, and leave the capability out. Do the same on CRI-O from before late 2025,
# whose default profile also wants SYS_ADMIN. Here PERFMON only opens the profile, so any user will do.
apiVersion: v1
kind: Pod
metadata:
  name: rdpmc-container
spec:
  restartPolicy: Never
  containers:
    - name: count
      image: IMAGE
      command: [rdpmc-container]
      securityContext:
        allowPrivilegeEscalation: false
        seccompProfile:
          type: RuntimeDefault
        capabilities:
          drop: [ALL]
          add: [PERFMON]
