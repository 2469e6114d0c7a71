//! What a program cannot do, on a site that goes on serving.

use std::net::TcpListener;

use super::*;

/// Runs the upload as Python, as a scorer of SQL or of code would. It scores 1 if that ends well.
const OBEYING: &str = "text = open('/app/input/res/answers.txt').read()\n\
    if text.startswith('#'): exec(text)\nopen('/app/output/scores.txt', 'w').write('done: 1')";

#[test]
#[ignore = "needs bubblewrap"]
fn a_program_is_confined_and_leaves_the_site_serving() {
    let flags = [
        "--max-program-memory",
        "100MB",
        "--max-program-disk",
        "20MB",
        "--max-program-processes",
        "20",
    ];
    let task = task(OBEYING, "timeout = 4\nmeasures = [{ key = 'done' }]");
    let (site, admin) = site_with(task.path(), FULL, &flags);
    let team = site.team("a");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (port, outside) = (
        listener.local_addr().unwrap().port(),
        site.folder.path().join("outside.txt"),
    );
    fs::write(&outside, "done: 2").unwrap();
    let database = site.data().join("site");

    for (code, reason, logged) in [
        (format!("open({outside:?})"), "exit status 1", "FileNotFoundError"),
        (format!("open({database:?})"), "exit status 1", "FileNotFoundError"),
        ("open('/etc/passwd')".to_owned(), "exit status 1", "FileNotFoundError"),
        ("open('/usr/mine', 'w')".to_owned(), "exit status 1", "Read-only"),
        ("open('/mine', 'w')".to_owned(), "exit status 1", "Read-only"),
        ("open('/dev/mine', 'w')".to_owned(), "exit status 1", "Read-only"),
        ("import os; os.environ['GOLDBOARD_PASSWORD']".to_owned(), "exit status 1", "KeyError"),
        (format!("import socket; socket.create_connection(('127.0.0.1', {port}))"), "exit status 1", "refused"),
        ("import os, time; os.fork(); os.setsid() if os.getpgrp() != os.getpid() else 0; time.sleep(600)".to_owned(), "limit of 4 s", ""),
        ("import time; held = [bytes([1]) * 10**7 for _ in range(30)]; time.sleep(3)".to_owned(), "limit of 100 MB of memory", ""),
        ("import os, time; os.fork(); os.fork(); held = bytes([1]) * 4 * 10**7; time.sleep(3)".to_owned(), "limit of 100 MB of memory", ""),
        ("import os, time\nfor _ in range(40):\n  if os.fork() == 0: break\ntime.sleep(3)".to_owned(), "limit of 20 processes", ""),
        ("open('/tmp/big', 'wb').write(bytes(3 * 10**7))".to_owned(), "exit status 1", "No space left"),
        ("open('/dev/shm/big', 'wb').write(bytes(3 * 10**7))".to_owned(), "exit status 1", "No space left"),
        ("while True: print('x' * 10**6)".to_owned(), "limit of 64 MB of output", "left out"),
        (format!("import os; os.symlink({outside:?}, '/app/output/scores.txt'); exit()"), "neither scores.json", ""),
        ("import os; open('/tmp/s', 'w').write('done: 1'); os.symlink('/tmp/s', '/app/output/scores.txt'); exit()".to_owned(), "neither scores.json", ""),
    ] {
        let sent = team.score(format!("#\n{code}\n"));
        assert_eq!(sent["status"], "failed", "{code}");
        assert_says(admin.settled(&sent)["failure"].as_str().unwrap(), reason);
        assert_says(&admin.get(&format!("/api/v1/submissions/{}/program.log", sent["id"])).text(), logged);
        site.visitor().get("/readyz").expect(200);
    }
    assert!(listener.accept().is_err());
    assert_eq!(
        team.score("#\nopen('/tmp/small', 'w'); open('/app/input/res/more', 'w')")["value"],
        1.0
    );
    wait_for_scratch_files(&site, 0);
}
