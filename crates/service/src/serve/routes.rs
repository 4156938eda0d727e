//! The routes. Their comments go into `/openapi.json`.

use super::{
    Server, access,
    api::{self, Created, Health, Refusal, Summary},
    capacity::discard,
    metrics,
    problem::Problem,
    requests::{self, Footage, FrameQuery, NewSession},
};
use axum::{
    Json, Router,
    body::Body,
    extract::{
        MatchedPath, Path, Query, Request, State,
        rejection::{PathRejection, QueryRejection},
    },
    http::{Method, StatusCode, header::CONTENT_TYPE},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{MethodRouter, delete, get, post},
};
use serde::de::IgnoredAny;
use slidescout_core::{
    error::Error,
    frame::Frame,
    session::{Action, Feedback},
};
use slidescout_models::{Observer, infer};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// SAM takes a core for a third of a second, which a busy server needs for frames.
const MOST_SESSIONS_WITH_SAM: usize = 16;
/// After such a wait for a core, the cores are kept for the sessions whose fuzzers are paused.
const BEHIND: Duration = Duration::from_millis(50);
const LONGEST_NAME: usize = 2000;

type Shared = State<Arc<Server>>;
type Id = Result<Path<String>, PathRejection>;
type Answer<T> = Result<Json<T>, Problem>;

pub fn router(server: Arc<Server>, describe: MethodRouter<Arc<Server>>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/openapi.json", describe)
        .route("/metrics", get(read_metrics))
        .route("/v1/infer", post(infer_once))
        .route("/v1/sessions", post(create))
        .route("/v1/sessions/{id}", delete(end))
        .route("/v1/sessions/{id}/frames", post(step))
        .method_not_allowed_fallback(wrong_method)
        .fallback(no_route)
        .layer(middleware::from_fn_with_state(server.clone(), guard))
        .with_state(server)
}

async fn guard(State(server): Shared, request: Request, next: Next) -> Response {
    let (began, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let access = access::check(request.uri().path(), request.headers(), server.token.as_deref());
    let response = match access {
        Ok(()) => next.run(request).await,
        Err(problem) => {
            discard(request.into_body()).await;
            problem.into_response()
        }
    };
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    tracing::debug!(route, status = %response.status(), took = ?began.elapsed());
    server.metrics.answered(route, response.status().as_u16(), began.elapsed());
    response
}

async fn no_route(body: Body) -> Problem {
    discard(body).await;
    Problem(StatusCode::NOT_FOUND, "no such route. /openapi.json lists them.".into())
}

async fn wrong_method(method: Method, body: Body) -> Problem {
    discard(body).await;
    Problem(
        StatusCode::METHOD_NOT_ALLOWED,
        format!("this route takes no {method}. See /openapi.json."),
    )
}

/// Answers once the models are loaded, however busy the server is
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "Ready.", body = Health)))]
pub async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// Metrics for Prometheus
#[utoipa::path(get, path = "/metrics", operation_id = "metrics", responses((
    status = 200,
    description = "Requests, their times, open sessions, tarpits, gestures and escapes.",
    body = String,
    content_type = "application/openmetrics-text",
)))]
pub async fn read_metrics(State(server): Shared) -> impl IntoResponse {
    ([(CONTENT_TYPE, metrics::CONTENT_TYPE)], server.metrics.text(server.sessions.count()))
}

/// Start watching one device
///
/// By default a session expires after five minutes with no frame.
#[utoipa::path(post, path = "/v1/sessions", operation_id = "createSession", request_body = Option<NewSession>, responses(
    (status = 200, description = "Created.", body = Created),
    (status = 429, description = "The limit on sessions is reached: by default 128.", body = Refusal),
    (status = 500, description = "Its folder or its memory cannot be used.", body = Refusal),
))]
pub async fn create(State(server): Shared, body: Body) -> Answer<Created> {
    let request = server.capacity.admit(body).await?;
    let NewSession { game } = match request.body() {
        [] => NewSession::default(),
        body if server.storage.is_used() => requests::json(body)?,
        body => requests::json::<IgnoredAny>(body).map(|_| NewSession::default())?,
    };
    if game.as_ref().is_some_and(|game| game.len() > LONGEST_NAME) {
        return Err(Problem::bad_request(format!(
            "`game` has over {LONGEST_NAME} bytes. Shorten it."
        )));
    }
    let place = server.sessions.reserve()?;
    let client = server.storage.open(game.as_deref(), &server.models, &server.config).await;
    let failed = |error: Error| Problem(StatusCode::INTERNAL_SERVER_ERROR, error.to_string());
    Ok(Json(Created { id: server.sessions.add(client.map_err(failed)?, place) }))
}

/// End a session
#[utoipa::path(
    delete,
    path = "/v1/sessions/{id}",
    operation_id = "endSession",
    params(("id" = String, Path)),
    responses((status = 200, description = "What happened in it.", body = Summary)),
)]
pub async fn end(State(server): Shared, id: Id) -> Answer<Summary> {
    let mut client = server.sessions.remove(&id.map_err(Problem::bad_request)?)?.lock_owned().await;
    server.capacity.compute(move || Ok(Json(client.end()))).await
}

/// Send a screenshot, and learn what to do next
///
/// Send a session's frames one at a time and in order, each freshly captured. One to five a second
/// works best.
#[utoipa::path(
    post,
    path = "/v1/sessions/{id}/frames",
    operation_id = "sendFrame",
    params(("id" = String, Path), FrameQuery),
    request_body(
        description = "The bytes of a PNG or JPEG file, at least 32 pixels a side. Content-Type is ignored.",
        content((api::Picture = "image/png"), (api::Picture = "image/jpeg")),
    ),
    responses((status = 200, description = "What to do before the next frame.", body = api::Action)),
)]
pub async fn step(
    State(server): Shared,
    id: Id,
    query: Result<Query<FrameQuery>, QueryRejection>,
    body: Body,
) -> Answer<api::Action> {
    let (arrived_at, request) = (Instant::now(), server.capacity.admit(body).await);
    let Path(id) = id.map_err(Problem::bad_request)?;
    let request = request.inspect_err(|Problem(status, _)| {
        if [StatusCode::SERVICE_UNAVAILABLE, StatusCode::REQUEST_TIMEOUT].contains(status) {
            server.sessions.note_refused(&id, query.as_ref().ok().and_then(|query| query.outcome));
        }
    })?;
    let client = server.sessions.get(&id)?;
    let Query(query) = query.map_err(|wrong| Problem::bad_request(wrong.body_text()))?;
    let (mut client, shared) = (client.lock_owned().await, server.clone());
    let queued_at = Instant::now();
    let work = move || {
        let Server { config, sessions, metrics, sam, .. } = &*shared;
        let is_behind = queued_at.elapsed() >= BEHIND;
        let (widgets, picture) =
            (query.widgets()?, requests::picture(request.body(), &config.serve)?);
        let screen = Frame::from_rgb(picture.width(), picture.height(), &picture)
            .map_err(Problem::bad_request)?;
        let before = client.driver.journal.counts.clone();
        let screen = screen.at(client.time_of(query.t_ms, arrived_at)?);
        let refused = sessions.take_refused(&id);
        let outcome = query.outcome.or(refused.and_then(|refused| refused.outcome));
        if refused.is_some() && !matches!(outcome, Some(Feedback::Passed)) {
            client.leave_to_fuzzer();
        }
        if is_behind && client.may_skim() {
            client.skim(screen);
            metrics.skimmed.inc();
            return Ok(Action::Continue);
        }
        let action = client.step(screen, &picture, &widgets, outcome);
        if sessions.count() <= MOST_SESSIONS_WITH_SAM
            && let Ok(turn) = sam.clone().try_acquire_owned()
        {
            client.driver.refine(turn);
        }
        client.driver.session.limit_frames(sessions.frames_for_each());
        metrics.progressed(&before, &client.driver.journal.counts);
        Ok(action)
    };
    Ok(Json(server.capacity.compute(work).await?.into()))
}

/// Rank gestures for frames of one screen, with no session
#[utoipa::path(
    post,
    path = "/v1/infer",
    operation_id = "infer",
    request_body = Footage,
    responses((status = 200, description = "The gestures.", body = api::Inference)),
)]
pub async fn infer_once(State(server): Shared, body: Body) -> Answer<api::Inference> {
    let (request, shared) = (server.capacity.admit(body).await?, server.clone());
    let work = move || {
        let Server { config, models, .. } = &*shared;
        let frames = Footage::read(request.body())?.frames(&config.serve)?;
        let frames = Observer::new(models, config).observe_all(frames);
        Ok(Json(infer(&frames, models, config).into()))
    };
    server.capacity.compute(work).await
}
